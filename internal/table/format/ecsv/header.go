// Package ecsv reads and writes the YAML header of astropy's Enhanced CSV format (APE 6).
package ecsv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// maxSize is below the limit of other headers, since YAML is slow to parse and large in memory.
const maxSize = 1 << 20

// Where a column's meta has its Frame and its Epoch.
const (
	frameKey = "skybeam_frame"
	epochKey = "skybeam_epoch"
)

type document struct {
	Delimiter string                `yaml:"delimiter,omitempty"`
	Columns   []column              `yaml:"datatype"`
	Meta      map[string]*yaml.Node `yaml:"meta,omitempty"`
}

type column struct {
	Name        string            `yaml:"name"`
	Unit        string            `yaml:"unit,omitempty"`
	Datatype    string            `yaml:"datatype"`
	Subtype     string            `yaml:"subtype,omitempty"`
	Description string            `yaml:"description,omitempty"`
	Meta        map[string]string `yaml:"meta,omitempty"`
}

// Header returns the YAML that describes fields. The delimiter may be empty.
func Header(fields []schema.Field, delimiter string) ([]byte, error) {
	doc := document{Delimiter: delimiter, Meta: masksMeta(fields)}
	for _, f := range fields {
		c := column{Name: f.Name, Unit: f.Unit, Datatype: "string", Description: f.Description}
		if element, ok := f.Element(); ok && element.Type < schema.String {
			c.Subtype = element.Type.String() + "[null]"
			if len(f.Shape) > 0 {
				c.Subtype = fmt.Sprintf("%s[%d]", element.Type, table.Product(f.Shape))
			}
		} else if f.Type < schema.String {
			c.Datatype = f.Type.String()
		}
		c.Meta = map[string]string{"ucd": f.UCD, frameKey: f.Frame, epochKey: f.Epoch}
		maps.DeleteFunc(c.Meta, func(_, value string) bool { return value == "" })
		doc.Columns = append(doc.Columns, c)
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err := cmp.Or(encoder.Encode(doc), encoder.Close())
	return text.Bytes(), err
}

// Description is what a header says.
type Description struct {
	Fields    []schema.Field
	Delimiter byte
	// FromGaia marks the bulk files of Gaia, in which a missing string is the word null.
	FromGaia bool
}

// Parse reads a header's YAML.
func Parse(text []byte) (Description, error) {
	if len(text) > maxSize {
		return Description{}, fmt.Errorf("its ECSV header is longer than %d MiB", maxSize>>20)
	}
	// Decoding into structures takes time that grows with the square of a map's keys.
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return Description{}, fmt.Errorf("cannot read its ECSV header: %.200s", strings.Join(strings.Fields(err.Error()), " "))
	}
	doc := cmp.Or(append(root.Content, &root)...)
	columns, delimiter := lookUp(doc, "datatype").Content, cmp.Or(lookUp(doc, "delimiter").Value, " ")
	d := Description{Delimiter: delimiter[0]}
	if len(columns) == 0 || len(delimiter) > 1 || !strings.Contains(" ,\t;|", delimiter) {
		return d, errors.New("its ECSV header must list the columns, and its delimiter must be a space or a comma")
	} else if err := table.CheckColumns(len(columns)); err != nil {
		return d, err
	}
	// Not all of Gaia's files name their release, but their writer puts each column's dash on a line of its own.
	meta := lookUp(doc, "meta")
	d.FromGaia = strings.Contains(lookUp(meta, "RELEASE").Value, "Gaia") || (d.Delimiter == ',' && bytes.Contains(text, []byte("datatype:\n-\n")))
	objects := lookUp(meta, objectsKey)
	masks := masksIn(objects)
	// A table that was once in FITS has the keywords of its header.
	frame := table.SystemOf(lookUp(meta, "RADESYS").Value, cmp.Or(lookUp(meta, "EQUINOX").Value, lookUp(meta, "equinox").Value))
	for _, c := range columns {
		f := fieldOf(c)
		f.Mask = masks[f.Name]
		// A SkyCoord is stored as the columns NAME.ra and NAME.dec.
		if name, _, ok := strings.Cut(f.Name, "."); ok && f.Frame == "" {
			coordinate := lookUp(objects, name)
			equinox, observed := dateOf(lookUp(coordinate, "equinox")), dateOf(lookUp(coordinate, "obstime"))
			f.Frame = table.SystemOf(lookUp(coordinate, "frame").Value, equinox)
			// FK4's date is its equinox by default, which says nothing of a position that has no motion.
			if observed != equinox || lookUp(coordinate, "differential_type").Value != "" {
				f.Epoch = cmp.Or(f.Epoch, observed)
			}
		} else {
			f.Frame = cmp.Or(f.Frame, table.FrameFor(f.Name, frame))
		}
		d.Fields = append(d.Fields, f)
	}
	return d, nil
}

// dateOf reads an astropy Time, which is a Julian date in two parts.
func dateOf(time *yaml.Node) string {
	whole, err := strconv.ParseFloat(lookUp(time, "jd1").Value, 64)
	if err != nil {
		return ""
	}
	part, _ := strconv.ParseFloat(lookUp(time, "jd2").Value, 64)
	return "J" + strconv.FormatFloat(math.Round(textvalue.YearOf(whole+part)*1e7)/1e7, 'f', -1, 64)
}

// ParseHeader returns the fields in a header's YAML.
func ParseHeader(text []byte) ([]schema.Field, error) {
	d, err := Parse(text)
	return d.Fields, err
}

var array = regexp.MustCompile(`^(\w+)\[(null|\d{1,6}(?:, ?\d{1,6}){0,2})\]$`)

func fieldOf(c *yaml.Node) schema.Field {
	f := schema.Field{Type: typeNamed(lookUp(c, "datatype").Value), Nullable: true}
	if m := array.FindStringSubmatch(lookUp(c, "subtype").Value); m != nil && typeNamed(m[1]) != schema.String {
		f = schema.ListOf("", typeNamed(m[1]))
		for length := range strings.SplitSeq(m[2], ",") {
			if n, err := strconv.Atoi(strings.TrimSpace(length)); err == nil {
				f.Shape = append([]int{n}, f.Shape...)
			}
		}
	}
	f.Name, f.Unit, f.UCD = lookUp(c, "name").Value, lookUp(c, "unit").Value, lookUp(lookUp(c, "meta"), "ucd").Value
	f.Frame, f.Epoch = lookUp(lookUp(c, "meta"), frameKey).Value, lookUp(lookUp(c, "meta"), epochKey).Value
	f.Description = strings.TrimSpace(lookUp(c, "description").Value)
	return f
}

// typeNamed keeps as strings the types that nothing else holds, such as float128 and complex numbers.
func typeNamed(name string) schema.Type {
	if name == "float16" {
		return schema.Float32
	} else if t := schema.TypeNamed(name); t > 0 && t < schema.String {
		return t
	}
	return schema.String
}

// lookUp returns the value of a key in a map or an ordered map, or an empty node.
func lookUp(node *yaml.Node, key string) *yaml.Node {
	const most = 1000 // entries that are searched
	nodes := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		nodes = node.Content[:min(len(node.Content), most)]
	}
	for _, m := range nodes {
		for i := 0; m.Kind == yaml.MappingNode && i+1 < min(len(m.Content), 2*most/len(nodes)); i += 2 {
			if value := m.Content[i+1]; m.Content[i].Value == key {
				return cmp.Or(value.Alias, value)
			}
		}
	}
	return &yaml.Node{}
}
