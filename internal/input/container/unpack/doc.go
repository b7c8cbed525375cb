// Package unpack is what every form shares: the entry that is being read, the finder that accounts for it, cursors,
// decompression within limits, and the search through binaries. It has the forms that the others rest on too: a module,
// SMOL-V, executables and source code.
package unpack
