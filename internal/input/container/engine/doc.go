// Package engine reads the files of Godot, Qt, bgfx and Filament. The larger engines have a package each below it.
package engine
