package rule

// AddRows widens the span to the dates of the rows that have a position.
func (s *Span) AddRows(rows *Rows) {
	for row, date := range rows.Date {
		if !rows.At(row).IsNaN() {
			s.Add(date)
		}
	}
}
