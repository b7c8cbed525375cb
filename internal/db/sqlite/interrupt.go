package sqlite

import (
	"context"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// InterruptWhenDone stops the running statement when ctx ends. The driver does so only until a query's
// first row, and the second may never come. release must be called before the connection is used for anything else.
func (c *Conn) InterruptWhenDone(ctx context.Context) (release func()) {
	handle := privateHandle(c.raw, "db")
	if handle == 0 {
		return func() {}
	}
	delivered := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(delivered)
		tls := libc.NewTLS() // the connection's own is in use
		defer tls.Close()
		sqlite3.Xsqlite3_interrupt(tls, handle)
	})
	return func() {
		if !cancel() {
			<-delivered
		}
	}
}
