package sqlite

import (
	"slices"
	"sync"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
	"modernc.org/sqlite/vtab"
)

// SQLite runs a virtual table's scan once for each value of an IN, unless the table asks for the whole
// list through sqlite3_vtab_in. The driver does not offer that, so this file wraps two of its callbacks.
// If the driver no longer has its handle where it was, every IN stays an equality.

// InLists marks the constraints of a plan that are an IN, and can be had whole. Call it first in BestIndex.
type InLists []bool

// FindInLists reads the marks that the wrapper has put on the constraints.
func FindInLists(info *vtab.IndexInfo) InLists {
	lists := make(InLists, len(info.Constraints))
	for i := range info.Constraints {
		if c := &info.Constraints[i]; c.Op == vtab.OpFUNCTION {
			c.Op, lists[i] = vtab.OpEQ, true
		}
	}
	return lists
}

// TakeWhole asks for a list in one Filter, where its argument is then NULL. SQLite still checks each row.
func TakeWhole(c *vtab.Constraint) { c.Omit = true }

// NextList takes the values of one such list off what follows a Filter's arguments. It leaves out NULL.
func NextList(rest []vtab.Value) (list, after []vtab.Value) {
	end := slices.Index(rest, nil)
	return rest[:end], rest[end+1:]
}

// hasLists is a bit of idxNum, which the tables never see.
const hasLists = 1 << 30

var (
	wrapping        sync.Mutex
	driverBestIndex func(tls *libc.TLS, table, info uintptr) int32
	driverFilter    func(tls *libc.TLS, cursor uintptr, plan int32, text uintptr, count int32, args uintptr) int32
)

// at reads memory of SQLite's, which Go's collector neither moves nor frees.
func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// reinterpret turns a declared function into a C function pointer of the translated SQLite, or back.
func reinterpret[To, From any](from From) To { return *(*To)(unsafe.Pointer(&from)) }

// offerInLists wraps the modules with these names. The driver has one set of callbacks for each name.
func (c *Conn) offerInLists(modules map[string]vtab.Module) {
	db := privateHandle(c.raw, "db")
	if db == 0 {
		return
	}
	wrapping.Lock()
	defer wrapping.Unlock()
	for next := at[sqlite3.Tsqlite3](db).FaModule.Ffirst; next != 0; next = at[sqlite3.THashElem](next).Fnext {
		module := at[sqlite3.TModule](at[sqlite3.THashElem](next).Fdata)
		callbacks := at[sqlite3.Tsqlite3_module](module.FpModule)
		if modules[libc.GoString(module.FzName)] == nil || callbacks.FxFilter == reinterpret[uintptr](filterWithLists) {
			continue
		}
		if driverFilter == nil {
			driverBestIndex = reinterpret[func(*libc.TLS, uintptr, uintptr) int32](callbacks.FxBestIndex)
			driverFilter = reinterpret[func(*libc.TLS, uintptr, int32, uintptr, int32, uintptr) int32](callbacks.FxFilter)
		}
		callbacks.FxBestIndex, callbacks.FxFilter = reinterpret[uintptr](bestIndexWithLists), reinterpret[uintptr](filterWithLists)
	}
}

func bestIndexWithLists(tls *libc.TLS, table, address uintptr) int32 {
	info := at[sqlite3.Tsqlite3_index_info](address)
	constraints := unsafe.Slice(at[sqlite3.Tsqlite3_index_constraint](info.FaConstraint), info.FnConstraint)
	usages := unsafe.Slice(at[sqlite3.Tsqlite3_index_constraint_usage](info.FaConstraintUsage), info.FnConstraint)
	var lists []int32
	for i := range info.FnConstraint {
		if sqlite3.Xsqlite3_vtab_in(tls, address, i, -1) != 0 {
			lists, constraints[i].Fop = append(lists, i), sqlite3.SQLITE_INDEX_CONSTRAINT_FUNCTION
		}
	}
	status := driverBestIndex(tls, table, address)
	for _, i := range lists {
		constraints[i].Fop = sqlite3.SQLITE_INDEX_CONSTRAINT_EQ
		if usages[i].Fomit != 0 {
			usages[i].Fomit = 0
			info.FidxNum |= hasLists
			sqlite3.Xsqlite3_vtab_in(tls, address, i, 1)
		}
	}
	return status
}

// filterWithLists appends each list's values to the arguments, and then the list itself, which reads as NULL.
func filterWithLists(tls *libc.TLS, cursor uintptr, plan int32, text uintptr, count int32, args uintptr) int32 {
	if plan&hasLists == 0 {
		return driverFilter(tls, cursor, plan, text, count, args)
	}
	const pointerSize = int(unsafe.Sizeof(args))
	given := unsafe.Slice(at[uintptr](args), count)
	values, current := slices.Clone(given), tls.Alloc(pointerSize)
	defer tls.Free(pointerSize)
	for _, list := range given {
		status := sqlite3.Xsqlite3_vtab_in_first(tls, list, current)
		if status == sqlite3.SQLITE_ERROR { // it is no list
			continue
		}
		for ; status == sqlite3.SQLITE_OK; status = sqlite3.Xsqlite3_vtab_in_next(tls, list, current) {
			if sqlite3.Xsqlite3_value_type(tls, *at[uintptr](current)) == sqlite3.SQLITE_NULL {
				continue
			}
			value := sqlite3.Xsqlite3_value_dup(tls, *at[uintptr](current))
			if value == 0 {
				return sqlite3.SQLITE_NOMEM
			}
			defer sqlite3.Xsqlite3_value_free(tls, value)
			values = append(values, value)
		}
		if status != sqlite3.SQLITE_DONE {
			return status
		}
		values = append(values, list)
	}
	all := tls.Alloc(len(values) * pointerSize)
	defer tls.Free(len(values) * pointerSize)
	copy(unsafe.Slice(at[uintptr](all), len(values)), values)
	return driverFilter(tls, cursor, plan&^hasLists, text, int32(len(values)), all)
}
