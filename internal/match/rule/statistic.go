package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Function is how a statistic sums up the values of a group's rows.
type Function string

// The functions. They pass over missing values.
const (
	Count  Function = "count"
	Mean   Function = "mean"
	Median Function = "median"
	Std    Function = "std"
	Min    Function = "min"
	Max    Function = "max"
	First  Function = "first" // it names the group
)

// Statistic is a value for each group.
type Statistic struct {
	Function
	// Field is that of the output, unless the statistic Picks.
	Field schema.Field
	Of    Quantity
	// Values has each row's value and, unless they are averaged, its rest.
	Values Place
	// If the statistic Picks, or counts a column that may hold text, Raw has the column as it was read, and Packed is its place among the packed fields.
	Raw    Place
	Packed int
}

// Picks reports whether the statistic is the value of one of the rows, in its column's own type.
func (s *Statistic) Picks() bool {
	return s.Of.Formula == nil && (s.Function == First || s.Function == Min || s.Function == Max)
}

var (
	aggregateForm = regexp.MustCompile(`(?s)^\s*(?:([^=(]*[^=(\s])\s*=)?\s*(\w+)\s*\((.*)\)\s*$`)
	notInNames    = regexp.MustCompile(`[^\pL\d_]+`)
)

// Summarise asks for the statistics of groups: the column that names them, and a list such as mean(mag),scatter=std(mag). Either may be empty.
func (b *Builder) Summarise(id, aggregates string) error {
	terms := &b.Catalogues[0]
	if id != "" {
		terms.Statistics = []Statistic{{Function: First, Field: schema.Field{Name: "group_id"}, Of: Quantity{Name: id}}}
	}
	for _, text := range SplitList(aggregates) {
		parts := aggregateForm.FindStringSubmatch(text)
		if strings.TrimSpace(text) == "" {
			continue
		} else if parts == nil || !slices.Contains([]Function{Count, Mean, Median, Std, Min, Max}, Function(strings.ToLower(parts[2]))) {
			return option.Errorf("%s has %.80q; write count, mean, median, std, min or max of a column, as in mean(mag),std(mag)", option.Aggregate, text)
		}
		s := Statistic{Function: Function(strings.ToLower(parts[2])), Field: schema.Field{Name: parts[1]}, Of: Quantity{Name: parts[3]}}
		if s.Field.Name == "" {
			s.Field.Name = strings.TrimSuffix(string(s.Function)+"_"+strings.Trim(notInNames.ReplaceAllString(parts[3], "_"), "_"), "_")
		}
		terms.Statistics = append(terms.Statistics, s)
	}
	return nil
}

// statistic finds the column that a statistic names.
func (r *resolver) statistic(s *Statistic) (err error) {
	by := option.Mention{Name: option.Aggregate}
	if s.Function == First {
		by.Name = option.ID
		if _, err := source.Find(r.fields, s.Of.Name, by); err != nil {
			return err
		}
	}
	of := &schema.Field{Name: "*"}
	if name := strings.TrimSpace(s.Of.Name); s.Function == Count && (name == "*" || name == "") {
		s.Of = Quantity{} // a constant, which no row lacks
	} else if s.Of, of, err = r.column(s.Of.Name, by); err != nil {
		return err
	}
	if s.Of.Formula != nil && (s.Function == Min || s.Function == Max) {
		s.Of.Formula.ExactFor = option.Aggregate
	}
	s.Field.Description = string(s.Function) + "(" + of.Name + ") of the group's rows"
	s.Field.Type, s.Field.Nullable, s.Field.Unit = schema.Float64, true, of.Unit
	if s.Function == Count {
		s.Field.Type, s.Field.Nullable, s.Field.Unit = schema.Int64, false, ""
	}
	return nil
}

// Carry makes the values of the statistics travel. The type of a text column is known only if it is among those that
// the catalogue carries, so it adds there any whose type the rule needs, and returns how many it added.
func (t *Terms) Carry(c *source.Catalog) (added int) {
	carry := func(field int) int {
		if !slices.Contains(c.Chosen, field) {
			c.Chosen, added = append(c.Chosen, field), added+1
		}
		return slices.Index(c.Chosen, field)
	}
	for _, e := range t.Extras {
		if e.Operand != nil && e.Operand.IsUntyped() {
			carry(e.Operand.Field)
		}
	}
	number := schema.Field{Type: schema.Float64}
	for i := range t.Statistics {
		s := &t.Statistics[i]
		of := c.Fields[s.Of.Field].Type
		countsRaw := s.Function == Count && s.Of.Name != "" && s.Of.Formula == nil && !of.IsInteger() && !of.IsFloat()
		switch {
		case s.Function == First || countsRaw:
		case s.Function == Count || s.Function == Min || s.Function == Max:
			s.Values = t.addExtra(Extra{Quantity: &s.Of}, number, number)
		default:
			s.Values = t.addExtra(Extra{Quantity: &s.Of}, number)
		}
		if s.Picks() || countsRaw {
			at, packed := carry(s.Of.Field), c.Packed()
			s.Packed = packed.Chosen[at]
			s.Raw = t.addExtra(Extra{Raw: s.Of.Field}, packed.Fields[s.Packed])
		}
	}
	return added
}
