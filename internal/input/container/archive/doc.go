// Package archive reads general archives and compressed streams.
package archive
