package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table/where"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Pairwise is an expression of the pairs of the first catalogue with another.
type Pairwise struct {
	Text        string
	IsCondition bool
	// Fields has what the text names, under the names that were typed.
	Fields []schema.Field
	// Sources has where each of its operands is found.
	Sources []Source
}

// Source is where an operand is found: at a place in one of the pair's rows, or in the pair itself.
type Source struct {
	Side Side
	Place
	// Operand is set for one of a row. Its Field is a place in the catalogue's Fields.
	Operand where.Operand
	// IsString says that it IsUntyped, and that its column has turned out to be strings.
	IsString bool
}

// Side is what a name in an expression of pairs refers to.
type Side int

const (
	sideA Side = iota
	sideB
	sepArcsec
	sepKpc
	ownScore
)

var ofPair = map[string]Side{"sep_arcsec": sepArcsec, "sep_kpc": sepKpc, "score": ownScore}

// sideOf splits a name in an expression of pairs.
func sideOf(name string) (side Side, column string, err error) {
	if side, is := ofPair[strings.ToLower(name)]; is {
		return side, "", nil
	}
	letter, column, _ := strings.Cut(name, ".")
	if at := slices.Index([]string{"a", "b"}, strings.ToLower(letter)); at >= 0 && column != "" {
		return Side(at), column, nil
	} else if column != "" {
		return 0, "", fmt.Errorf("%s is of neither a nor b, which are the two rows of a pair", name)
	}
	return 0, "", fmt.Errorf("it does not say which row's %s is meant; write a.%[1]s or b.%[1]s", name)
}

func (p *Pairwise) compile() (*where.OfPairs, error) {
	places := schema.Places(p.Fields)
	compiled, err := where.CompileOfPairs(p.Text, p.IsCondition, p.Fields, func(name string) (int, error) { return places[name], nil })
	for place, from := range p.Sources {
		if from.IsString {
			compiled.SetString(place)
		}
	}
	return compiled, err
}

// WithStrings returns the rule for inputs that have been read whole. isString is asked of columns that Terms.Carry has carried.
func (r *Rule) WithStrings(isString func(catalogue, field int) bool) *Rule {
	typed := *r
	typed.Catalogues = slices.Clone(r.Catalogues)
	for other := range typed.Catalogues {
		terms, catalogues := &typed.Catalogues[other], [...]int{sideA: 0, sideB: other}
		for _, p := range []**Pairwise{&terms.Where, &terms.Score} {
			if *p == nil {
				continue
			}
			own := **p
			*p, own.Sources = &own, slices.Clone(own.Sources)
			for i, from := range own.Sources {
				own.Sources[i].IsString = from.Operand.IsUntyped() && isString(catalogues[from.Side], from.Operand.Field)
			}
		}
	}
	return &typed
}

// pairText is an expression of pairs, while the catalogues are being opened.
type pairText struct {
	by    option.Name
	text  string
	names []string
	// columns has, for each catalogue, those of the names that are its own.
	columns []map[string]namedColumn
}

type namedColumn struct {
	schema.Field
	place int // in the catalogue's Fields
}

// newPairText returns nil if there is no text.
func newPairText(by option.Name, text string, catalogues int) (_ *pairText, err error) {
	if text == "" {
		return nil, nil
	}
	p := &pairText{by: by, text: text, columns: make([]map[string]namedColumn, catalogues)}
	p.names, err = where.Names(text)
	for i := 0; i < len(p.names) && err == nil; i++ {
		_, _, err = sideOf(p.names[i])
	}
	return p, p.explain(err)
}

func (p *pairText) explain(err error) error {
	if err == nil {
		return nil
	}
	return option.Errorf("cannot use %s %.80q: %w", p.by, p.text, err)
}

// include reads a catalogue's columns. One that is alone in the job gives both rows of a pair.
func (p *pairText) include(r *resolver) error {
	if p == nil {
		return nil
	}
	catalogue := r.number - 1
	p.columns[catalogue] = map[string]namedColumn{}
	for _, name := range p.names {
		if side, column, _ := sideOf(name); side == min(Side(catalogue), sideB) || side == sideB && len(p.columns) == 1 {
			at, err := source.Find(r.fields, column, option.Mention{Name: p.by})
			if err != nil {
				return err
			}
			p.columns[catalogue][name] = namedColumn{r.fields[at], r.include(at)}
		}
	}
	return nil
}

// bind returns the expression for the pairs with one catalogue, and makes its operands travel.
func (p *pairText) bind(r *Rule, other int) (*Pairwise, error) {
	if p == nil {
		return nil, nil
	}
	bound, catalogues := &Pairwise{Text: p.text, IsCondition: p.by == option.Where}, [...]int{sideA: 0, sideB: other}
	for _, name := range p.names {
		field := schema.Field{Type: schema.Float64}
		switch side, _, _ := sideOf(name); {
		case side <= sideB:
			field = p.columns[catalogues[side]][name].Field
		case side == sepKpc && !r.HasScale(other):
			return nil, p.explain(option.Errorf("sep_kpc needs a redshift; give %s", option.Redshift.Of(other+1)))
		case side == ownScore && !r.HasErrors():
			return nil, p.explain(fmt.Errorf("only a match by errors has a score of its own; for a column, write a.%s or b.%[1]s", name))
		}
		field.Name = name
		bound.Fields = append(bound.Fields, field)
	}
	compiled, err := bound.compile()
	if err != nil {
		return nil, p.explain(err)
	}
	for _, operand := range compiled.Operands {
		name, from := p.names[operand.Field], Source{}
		if from.Side, _, _ = sideOf(name); from.Side <= sideB {
			operand.Field = p.columns[catalogues[from.Side]][name].place
			from.Place, from.Operand = r.Catalogues[catalogues[from.Side]].addOperand(operand), operand
		}
		bound.Sources = append(bound.Sources, from)
	}
	return bound, nil
}
