package kernel

// Sets is a union-find forest: for each member, another of its set, or itself if it stands for the set.
type Sets []int32

// Reset makes n sets of one member each.
func (s *Sets) Reset(n int) {
	*s = (*s)[:0]
	for i := range int32(n) {
		*s = append(*s, i)
	}
}

// Find returns the member that stands for i's set.
func (s Sets) Find(i int32) int32 {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Join merges the sets of i and j.
func (s Sets) Join(i, j int32) {
	i, j = s.Find(i), s.Find(j)
	s[max(i, j)] = min(i, j)
}

// Friends sets groups to the rows that are connected by the pairs of a search of some rows with themselves.
// Two rows are a pair if they pass any Test either way round. Only a Test makes it list all the pairs.
func (m *Matcher) Friends(s Search, groups *Sets) error {
	rows, radius := s.A, s.Radius
	groups.Reset(rows.Len())
	if s.Test != nil {
		return m.All(s, func(p Pairs) error {
			for i, a := range p.A {
				groups.Join(a, p.B[i])
			}
			return nil
		})
	}
	done, err := m.sweepIfFew(sweep{indexed: rows.Points, probes: rows.Points, radius: radius, test: func(rowsA, rowsB []int32) error {
		for i, a := range rowsA {
			if b := rowsB[i]; a < b {
				if _, _, ok := s.Measure(a, b); ok {
					groups.Join(a, b)
				}
			}
		}
		return stopped(m.ctx)
	}})
	if done {
		return err
	}
	// A group grows outwards and takes each row that it reaches out of the tree, so no row is found twice.
	t, limit := &m.trees[0], chordLimit(radius)
	if err := t.build(rows.Points, nil); err != nil {
		return err
	}
	reached := make([]bool, rows.Len())
	var frontier []int32
	for seed := range int32(rows.Len()) {
		if !reached[seed] {
			frontier = append(frontier, seed)
		}
		for len(frontier) > 0 {
			if err := stopped(m.ctx); err != nil {
				return err
			}
			from := frontier[len(frontier)-1]
			frontier = frontier[:len(frontier)-1]
			v := rows.At(int(from)).Vector()
			t.walk(&v, &limit, func(p *treePoint) bool {
				if _, _, ok := s.Measure(from, p.row); !ok {
					return true
				}
				frontier = append(frontier, p.row)
				for row := p.row; row != none; row = t.below[row] {
					reached[row] = true
					groups.Join(seed, row)
				}
				return false
			})
		}
	}
	return nil
}
