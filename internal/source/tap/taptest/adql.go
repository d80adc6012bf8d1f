package taptest

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

var (
	selection  = regexp.MustCompile(`^SELECT (?:TOP (\d+) )?(.+?) FROM sky\.stars(?: WHERE (.+))?$`)
	countUpTo  = regexp.MustCompile(`^SELECT COUNT\(\*\) AS v0 FROM \(SELECT TOP (\d+) \w+ FROM sky\.stars\) AS q$`)
	extreme    = regexp.MustCompile(`^(MIN|MAX)\((.+)\) AS \w+$`)
	contains   = regexp.MustCompile(`^1=CONTAINS\(POINT\('ICRS', (\w+), (\w+)\), CIRCLE\('ICRS', ([\d.]+), (-?[\d.]+), ([\d.]+)\)\)`)
	comparison = regexp.MustCompile(`^(\w+) (>=|<|IS NULL|IS NOT NULL)(?: (-?[\d.]+))?`)
)

func number(text string) float64 {
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return value
	}
	return math.NaN()
}

// run returns a query's rows, in an order that changes from one query to the next.
func (s *Service) run(q Query) (result testkit.Table, ok bool) {
	count := func(n int) testkit.Table {
		return testkit.Table{Names: []string{"COUNT"}, Rows: [][]string{{strconv.Itoa(n)}}}
	}
	if m := countUpTo.FindStringSubmatch(q.Text); m != nil && s.IsHuge {
		return count(min(int(number(m[1])), 1e7)), true
	} else if m != nil {
		return count(min(int(number(m[1])), len(s.Rows))), true
	}
	m := selection.FindStringSubmatch(q.Text)
	if m == nil {
		return result, false
	}
	p, holds := &parser{Service: s, rest: m[3]}, func([]float64) bool { return true }
	if p.rest != "" {
		holds = p.condition()
	}
	if holds == nil || p.rest != "" {
		return result, false
	}
	var rows [][]string
	for i, row := range s.numbers {
		if holds(row) {
			rows = append(rows, s.Rows[i])
		}
	}
	rand.New(rand.NewPCG(uint64(q.Number), 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	if m[1] != "" {
		rows = rows[:min(len(rows), int(number(m[1])))]
	}
	switch {
	case m[2] == "*":
		return testkit.Table{Names: s.Names, Rows: rows}, true
	case strings.HasPrefix(m[2], "COUNT(*)"):
		return count(len(rows)), true
	}
	return s.project(strings.Split(m[2], ", "), rows)
}

// column finds a name, which must be in quotes unless it is a plain word.
func (s *Service) column(spelt string) int {
	if strings.ContainsAny(spelt, `-" `) {
		if len(spelt) < 2 || spelt[0] != '"' {
			return -1
		}
		spelt = strings.ReplaceAll(spelt[1:len(spelt)-1], `""`, `"`)
	}
	return slices.Index(s.Names, spelt)
}

func (s *Service) project(items []string, rows [][]string) (result testkit.Table, ok bool) {
	result.Rows = make([][]string, len(rows))
	for _, item := range items {
		m := extreme.FindStringSubmatch(item)
		if m != nil {
			item = m[2]
		}
		column := s.column(item)
		if column < 0 {
			return result, false
		}
		result.Names = append(result.Names, s.Names[column])
		if m != nil {
			result.Rows = result.Rows[:1]
			result.Rows[0] = append(result.Rows[0], extremeOf(rows, column, m[1] == "MAX"))
			continue
		}
		for i, row := range rows {
			result.Rows[i] = append(result.Rows[i], row[column])
		}
	}
	return result, true
}

func extremeOf(rows [][]string, column int, greatest bool) (best string) {
	for _, row := range rows {
		if value := row[column]; value != "" && (best == "" || number(value) > number(best) == greatest) {
			best = value
		}
	}
	return best
}

type parser struct {
	*Service
	rest string
}

func (p *parser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// condition returns nil for what it cannot read. Within brackets, all the terms are joined by one word.
func (p *parser) condition() func(row []float64) bool {
	if !p.take("(") {
		return p.term()
	}
	terms, isAny := []func([]float64) bool{p.condition()}, strings.HasPrefix(p.rest, " OR ")
	for isAny && p.take(" OR ") || !isAny && p.take(" AND ") {
		terms = append(terms, p.condition())
	}
	if !p.take(")") {
		return nil
	}
	return func(row []float64) bool {
		return slices.ContainsFunc(terms, func(holds func([]float64) bool) bool { return holds(row) == isAny }) == isAny
	}
}

func (p *parser) term() func(row []float64) bool {
	if m := contains.FindStringSubmatch(p.rest); m != nil && p.take(m[0]) && number(m[5]) < 90 {
		ra, dec := p.column(m[1]), p.column(m[2])
		cone := healpix.Region{Cone: &healpix.Cone{Centre: healpix.Point{RA: number(m[3]), Dec: number(m[4])}, Radius: healpix.Angle(number(m[5]))}}
		return func(row []float64) bool { return cone.Contains(healpix.Point{RA: row[ra], Dec: row[dec]}) }
	}
	m := comparison.FindStringSubmatch(p.rest)
	if m == nil || !p.take(m[0]) {
		return nil
	}
	column, limit := p.column(m[1]), number(m[3])
	return func(row []float64) bool {
		switch m[2] {
		case ">=":
			return row[column] >= limit
		case "<":
			return row[column] < limit
		}
		return math.IsNaN(row[column]) == (m[2] == "IS NULL")
	}
}
