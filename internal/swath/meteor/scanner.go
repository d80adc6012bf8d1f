package meteor

// Losses counts what was found in a stream, and what was wrong with it.
type Losses struct {
	Frames          int64 `json:"frames"`
	CorrectedFrames int64 `json:"corrected_frames"`
	BadFrames       int64 `json:"uncorrectable_frames"`
	// Breaks are the places where a packet or a line was cut short.
	Breaks       int64 `json:"breaks"`
	SkippedBytes int64 `json:"skipped_bytes"`
	// MendedLines were placed by their neighbours' times, or by another clock. UntimedLines could not be placed.
	MendedLines  int64 `json:"lines_with_mended_times"`
	UntimedLines int64 `json:"lines_without_times"`
}

func (l *Losses) add(other Losses) {
	l.Frames += other.Frames
	l.CorrectedFrames += other.CorrectedFrames
	l.BadFrames += other.BadFrames
	l.Breaks += other.Breaks
	l.SkippedBytes += other.SkippedBytes
}

// item is a packet or a record.
type item struct {
	at     int64 // where its first frame is in the stream
	key    int64 // shared by the items of one unit
	time   float64
	dated  bool
	parity Parity // of a packet
	data   []byte
}

// scanner finds the items that begin in a range of a stream. It is given more than the range, on both sides.
type scanner struct {
	format       *format
	ignoreParity bool
	from, to     int64
	losses       Losses
	parts        []placedPart // those among the bytes that it is given
	parity       Parity       // of the last frame

	block   [interleaving * codeLength]byte
	payload []byte
	places  []int64
}

func (s *scanner) owns(at int64) bool { return at >= s.from && at < s.to }

func (s *scanner) count(at int64, counter *int64) {
	if s.owns(at) {
		*counter++
	}
}

// scan reads data, which lies at base in the stream. An item's data is valid only during its visit.
func (s *scanner) scan(data []byte, base int64, visit func(item)) {
	if s.format.records == nil {
		s.scanLRPT(data, base, visit)
	} else {
		s.scanRecords(data, base, visit)
	}
}
