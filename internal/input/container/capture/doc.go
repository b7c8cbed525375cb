// Package capture reads what tools record of a running program.
package capture
