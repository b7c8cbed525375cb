package update

// inherit spares reading the files that a new build has just as the build before it read them.
func (r *run) inherit(s *scope) error {
	if r.Rehash || r.Limits != (Limits{}) || s.changes.count == 0 {
		return nil
	}
	earlier, err := r.writer.Inheritable(s.Root, s.Path)
	if err != nil || len(earlier) == 0 {
		return err
	}
	var left changeList
	var ids []int64
	for c := range s.eachChange() {
		// What holds something to skip is read, so that the run can tell of it.
		input := earlier[c.Path]
		if c.known || c.Stamp == 0 || c.Stamp != input.Stamp || input.ID == 0 || input.Skipped > 0 {
			left.add(c.Entry, c.old, c.known)
			continue
		}
		ids = append(ids, input.ID)
	}
	s.changes = left
	r.toRead -= len(ids)
	r.summary.Added += len(ids)
	return r.writer.Inherit(s.Root, s.Path, ids)
}
