package engine

import lib "modernc.org/sqlite/lib"

// pagesPerStep is how much is copied between looks at the context.
const pagesPerStep = 4096

// CopyTo copies one consistent state of the database into the empty file at path.
func (c *Conn) CopyTo(path string, progress func(done, total int)) error {
	target, err := Open(path, Options{Limits: c.options.Limits, Write: true, NoLinks: true})
	if err != nil {
		return err
	}
	defer target.Close()
	if err := target.DisableJournal(); err != nil {
		return err
	}
	// Without a transaction around it, each outside write would restart the copy.
	defer c.Rollback()
	if err := c.Exec("BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1"); err != nil {
		return err
	}
	main := c.cString("main")
	defer c.free(main)
	backup := lib.Xsqlite3_backup_init(c.tls, target.db, main, c.db, main)
	if backup == 0 {
		return target.check(lib.Xsqlite3_extended_errcode(c.tls, target.db))
	}
	defer lib.Xsqlite3_backup_finish(c.tls, backup)
	for c.ctx.Err() == nil {
		code := lib.Xsqlite3_backup_step(c.tls, backup, pagesPerStep)
		if code == lib.SQLITE_DONE {
			return nil
		}
		if err := target.check(code); err != nil {
			return err
		}
		total := int(lib.Xsqlite3_backup_pagecount(c.tls, backup))
		progress(total-int(lib.Xsqlite3_backup_remaining(c.tls, backup)), total)
	}
	return c.ctx.Err()
}

// DisableJournal suits a file that is thrown away if writing it is cut off.
// A transaction can still be rolled back.
func (c *Conn) DisableJournal() error {
	return c.Exec("PRAGMA journal_mode=MEMORY; PRAGMA synchronous=OFF")
}
