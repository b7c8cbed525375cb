package walk

// SumWithoutRecords is the sum that format 1 stored, as it kept no pipelines.
func (d *Digest) SumWithoutRecords() int64 { return sum(d.state) }
