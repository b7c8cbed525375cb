package sqlite

import (
	"context"
	"database/sql/driver"
)

// Change is [Conn.Exec] for a statement that is run many times. It returns how many rows that changed.
func (c *Conn) Change(query string, args ...driver.Value) (changed int64, err error) {
	err = c.SQL.Raw(func(any) error {
		statement, err := c.prepared(query)
		if err != nil {
			return err
		}
		result, err := statement.(driver.StmtExecContext).ExecContext(context.Background(), numbered(args))
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return err
	})
	return changed, c.Explain(err)
}

// prepared returns a statement that lasts as long as the connection.
func (c *Conn) prepared(query string) (driver.Stmt, error) {
	if c.nested[query] == nil {
		statement, err := c.PrepareNested(query)
		if err != nil {
			return nil, err
		}
		c.nested[query] = statement
	}
	return c.nested[query], nil
}
