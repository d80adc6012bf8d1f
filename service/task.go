package service

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/schema/option"
)

// task is what the parameters of an xMatch request or of a job ask for.
type task struct {
	operation
	form
	// served has each of the catalogues, or nil for an upload.
	served  []*served
	uploads map[string]upload
}

func catalogParameter(number int) string { return fmt.Sprint("cat", number) }

func isCatalogParameter(name string) bool {
	m := flags.Mention(name)
	return m.Catalogue >= 1 && m.Catalogue <= match.MaxCatalogs && name == catalogParameter(m.Catalogue)
}

// takeTask uses all the parameters that are left, and refuses any that it does not know.
func (c *call) takeTask() (t *task, err error) {
	request := cmp.Or(strings.ToLower(c.take("request")), "xmatch")
	newOperation, known := operations[request]
	if !known {
		return nil, invalid("request", "REQUEST is %.40q; it must be one of %s", request, strings.Join(slices.Sorted(maps.Keys(operations)), ", "))
	}
	set := pflag.NewFlagSet(request, pflag.ContinueOnError)
	t = &task{operation: newOperation(set), uploads: c.uploads}
	if t.form, err = c.takeForm(); err != nil {
		return nil, err
	}
	inputs, err := c.takeCatalogs(t)
	if err != nil {
		return nil, err
	}
	if err := c.translateCDS(); err != nil {
		return nil, err
	}
	if err := c.setFlags(set); err != nil {
		return nil, err
	}
	if err := t.finish(make([]string, len(inputs))); err != nil {
		return nil, option.Usage(err)
	}
	for i, in := range t.inputs() {
		in.Path, in.Name = inputs[i].Path, inputs[i].Name
		if t.served[i] != nil {
			err = cmp.Or(err, t.served[i].now().checkPosition(in, i+1))
		}
	}
	return t, err
}

func (c *call) takeCatalogs(t *task) (inputs []pipelines.Input, err error) {
	for number := 1; number <= match.MaxCatalogs; number++ {
		parameter := catalogParameter(number)
		name := c.take(parameter)
		u, isUpload := c.uploads[parameter]
		switch {
		case name == "" && !isUpload:
		case len(inputs) < number-1:
			return nil, invalid(parameter, "%s is given, but not %s", parameter, catalogParameter(len(inputs)+1))
		case isUpload:
			inputs, t.served = append(inputs, pipelines.Input{Path: u.path, Name: u.name}), append(t.served, nil)
		default:
			found, err := c.named(parameter, name)
			if err != nil {
				return nil, err
			}
			inputs, t.served = append(inputs, pipelines.Input{Path: found.index, Name: found.Name}), append(t.served, found)
		}
	}
	if len(inputs) == 0 {
		return nil, invalid("cat1", "cat1 is missing; upload a table as cat1, or name one of [%s]", strings.Join(c.names(), ", "))
	}
	return inputs, nil
}

// translateCDS turns CDS's ways to choose pairs and an area into the parameters that are Skybeam's flags.
func (c *call) translateCDS() (err error) {
	switch selection := strings.ToLower(c.take("selection")); selection {
	case "", "all":
	case "best":
		err = c.add(string(option.Find), string(match.Best1))
	default:
		return invalid("selection", "selection is %.40q; it must be all or best, and find has the other ways to choose", selection)
	}
	area := strings.ToLower(c.take("area"))
	if _, hasCone := c.values["conera"]; area == "cone" || area == "" && hasCone {
		around, coneErr := c.takeCone("coneRA", "coneDec", "coneRadiusDeg")
		return cmp.Or(err, coneErr, c.add("cone", fmt.Sprintf("%v,%v,%vdeg", around.Centre.RA, around.Centre.Dec, around.Radius.Degrees())))
	}
	if area != "" && area != "allsky" {
		return invalid("area", "area is %.40q; it must be allsky or cone, or else give box=RA1,RA2,DEC1,DEC2", area)
	}
	return err
}

func (c *call) setFlags(set *pflag.FlagSet) error {
	c.take("runid") // a label that any client of the Virtual Observatory may add
	for _, parameter := range slices.Sorted(maps.Keys(c.values)) {
		name, value := flagOf(parameter), c.take(parameter)
		flag, named := set.Lookup(name), flags.Mention(name)
		switch {
		case flag == nil:
			if near := flags.Nearest(set, name); near != "" {
				return invalid(parameter, "there is no parameter %.40q; did you mean %s?", parameter, parameterOf(flags.Mention(near)))
			}
			return invalid(parameter, "there is no parameter %.40q", parameter)
		case flag.Changed:
			return invalid(parameter, "%s is given twice", parameterOf(named))
		case value == "" && named.Name == option.Columns:
			value = source.NoColumn
		case flag.Value.Type() == "bool":
			value = cmp.Or(map[string]string{"": "true", "yes": "true", "no": "false"}[strings.ToLower(value)], value)
		case value == "":
			continue
		}
		if wrong, is := errors.AsType[*pflag.InvalidValueError](set.Set(name, value)); is {
			why := option.Wording(asParameters).Text(wrong.Unwrap())
			if errors.As(wrong.Unwrap(), new(*strconv.NumError)) {
				why = "it must be " + cmp.Or(map[string]string{"bool": "true or false", "int": "a whole number"}[flag.Value.Type()], "a number")
			}
			return invalid(parameter, "%s is %.60q: %s", parameterOf(named), value, why)
		}
	}
	return nil
}

// checkPosition refuses another position than the one by which a served catalogue can be searched.
func (e *edition) checkPosition(in *pipelines.Input, number int) error {
	isOwn := func(given, own string) bool { return given == "" || strings.EqualFold(given, own) }
	if !isOwn(in.RA, e.RA) || !isOwn(in.Dec, e.Dec) || in.Unit+in.Frame != "" {
		parameter := parameterOf(option.RA.Of(number))
		return invalid(parameter, "%s is served with its position in %s and %s; leave out %s, and any other parameter of its position", in.Name, e.RA, e.Dec, parameter)
	}
	in.RA, in.Dec = "", ""
	return nil
}
