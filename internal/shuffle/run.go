package shuffle

// Bytes returns how large a run should grow. It is sorted by block in the
// cache, and must give each block more rows than it has columns to describe.
func (r *Run) Bytes(blocks int, lane int64) int {
	return int(min(max(1<<20, int64(blocks*len(r.Rows))<<9), lane/12))
}

// Flush is Add, and empties the run.
func (w *Writer) Flush(run *Run, blocks int) error {
	err := w.Add(run, blocks)
	run.Rows.Reset()
	run.Placements = run.Placements[:0]
	return err
}
