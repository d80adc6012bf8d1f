package kernel

import (
	"cmp"
	"slices"
)

// Objects is the rows of several catalogues, put in objects that have at most one row of each.
//
// Pairs connect rows into groups. A group with two rows of one catalogue is crowded, and is split: its pairs are
// taken by rising score, and each joins the objects of its two rows, unless those have a catalogue in common.
// Ties are broken by position and then by row number, so that the order of the catalogues does not matter.
type Objects struct {
	// Rows are counted through all the catalogues in turn. Starts has the first of each, and then the end.
	Starts []int32
	// The lowest row of a group or an object stands for it.
	Groups, Objects Sets
	// Crowded is set at the rows that stand for such groups.
	Crowded []bool

	catalogues []uint32 // a bit for each that a group or an object has
}

// Locate returns the catalogue of a row, and its place there.
func (o *Objects) Locate(row int32) (catalogue int, within int32) {
	for row >= o.Starts[catalogue+1] {
		catalogue++
	}
	return catalogue, row - o.Starts[catalogue]
}

// Objects sets o. It is given each catalogue's rows, and the search of any one with a later one.
func (m *Matcher) Objects(rows []Rows, search func(i, j int) Search, o *Objects, mostPairs int64) error {
	o.Starts = append(o.Starts[:0], 0)
	for i, in := range rows {
		o.Starts = append(o.Starts, o.Starts[i]+int32(in.Len()))
	}
	if err := m.listLinks(o.Starts, search, mostPairs); err != nil {
		return err
	}
	all := int(o.Starts[len(rows)])
	o.Groups.Reset(all)
	for _, link := range m.edges {
		o.Groups.Join(link.A, link.B)
	}
	o.Crowded, o.catalogues = append(o.Crowded[:0], make([]bool, all)...), append(o.catalogues[:0], make([]uint32, all)...)
	for catalogue := range rows {
		for row := o.Starts[catalogue]; row < o.Starts[catalogue+1]; row++ {
			group := o.Groups.Find(row)
			o.Groups[row], o.Crowded[group] = group, o.Crowded[group] || o.catalogues[group]>>catalogue&1 == 1
			o.catalogues[group] |= 1 << catalogue
		}
	}
	o.Objects = append(o.Objects[:0], o.Groups...)
	m.splitCrowded(rows, o)
	return stopped(m.ctx)
}

func (m *Matcher) listLinks(starts []int32, search func(i, j int) Search, mostPairs int64) error {
	var pairs int64
	m.edges = m.edges[:0]
	for j := range len(starts) - 1 {
		for i := range j {
			err := m.All(search(i, j), func(p Pairs) error {
				pairs += int64(len(p.A))
				if pairs >= MostCounted {
					return TooManyPairs(pairs)
				} else if pairs <= mostPairs {
					m.edges = growWithin(m.edges, len(p.A), int(mostPairs))
					for at, a := range p.A {
						m.edges = append(m.edges, Link{starts[i] + a, starts[j] + p.B[at], p.Sep[at], p.Score[at]})
					}
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	if pairs > mostPairs {
		return TooManyPairs(pairs)
	}
	return nil
}

func (m *Matcher) splitCrowded(rows []Rows, o *Objects) {
	links := slices.DeleteFunc(m.edges, func(l Link) bool { return !o.Crowded[o.Groups[l.A]] })
	if len(links) == 0 {
		return
	}
	var crowd []int32
	for row, group := range o.Groups {
		if o.Crowded[group] {
			catalogue, _ := o.Locate(int32(row))
			crowd, o.Objects[row], o.catalogues[row] = append(crowd, int32(row)), int32(row), 1<<catalogue
		}
	}
	place := o.placesOf(crowd, rows)
	slices.SortFunc(links, func(x, y Link) int {
		if x.Score != y.Score && m.ctx.Err() == nil { // a sort of equal items ends quickly
			return cmp.Compare(x.Score, y.Score)
		} else if m.ctx.Err() != nil {
			return 0
		}
		return cmp.Or(cmp.Compare(max(place[x.A], place[x.B]), max(place[y.A], place[y.B])), cmp.Compare(min(place[x.A], place[x.B]), min(place[y.A], place[y.B])))
	})
	for _, link := range links {
		if a, b := o.Objects.Find(link.A), o.Objects.Find(link.B); o.catalogues[a]&o.catalogues[b] == 0 {
			o.Objects.Join(a, b)
			o.catalogues[min(a, b)] = o.catalogues[a] | o.catalogues[b]
		}
	}
}

// placesOf returns, for some rows, their places in the order that breaks ties: by position, and at one
// position each catalogue's first row, then each one's second, and so on. Those then become one object each.
func (o *Objects) placesOf(some []int32, rows []Rows) []int32 {
	byPosition := func(x, y int32) int {
		i, a := o.Locate(x)
		j, b := o.Locate(y)
		return cmp.Or(cmp.Compare(rows[i].RA[a], rows[j].RA[b]), cmp.Compare(rows[i].Dec[a], rows[j].Dec[b]))
	}
	slices.SortFunc(some, func(x, y int32) int {
		i, a := o.Locate(x)
		j, b := o.Locate(y)
		return cmp.Or(byPosition(x, y), cmp.Compare(i, j), cmp.Compare(rows[i].Numbers[a], rows[j].Numbers[b]))
	})
	places := make([]int32, len(o.Groups)) // at first, how many rows of its catalogue are before each at its position
	for at := 1; at < len(some); at++ {
		if row, before := some[at], some[at-1]; o.catalogues[row] == o.catalogues[before] && byPosition(row, before) == 0 {
			places[row] = places[before] + 1
		}
	}
	slices.SortFunc(some, func(x, y int32) int {
		return cmp.Or(byPosition(x, y), cmp.Compare(places[x], places[y]), cmp.Compare(x, y))
	})
	for at, row := range some {
		places[row] = int32(at)
	}
	return places
}
