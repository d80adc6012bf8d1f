package service

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/schema/option"
	"github.com/skybeam-project/skybeam/service/internal/disk"
)

// parameters is those of a request, by their names in lower case.
type parameters struct {
	values  map[string]string
	uploads map[string]upload
	bytes   int
	// only, if set, has the names that are not to be ignored.
	only []string
}

// cdsNames has CDS's names for the options that its API has too.
var cdsNames = map[option.Name]string{option.RA: "colRA", option.Dec: "colDec", option.Columns: "cols"}

const cdsRadius = "distMaxArcsec"

func parameterOf(m option.Mention) string {
	if m.Name == option.Radius && m.Catalogue == 0 {
		return cdsRadius
	}
	m.Name = option.Name(cmp.Or(cdsNames[m.Name], string(m.Name)))
	return m.Numbered()
}

// asParameters is the wording of the service: colRA1, or find=best1.
func asParameters(m option.Mention) string {
	name := parameterOf(m)
	if m.Name == option.Memory {
		name = "the server's memory"
	}
	if m.Value == "" {
		return name
	}
	return name + "=" + m.Value
}

// flagOf returns the flag that a parameter stands for.
func flagOf(parameter string) string {
	if strings.EqualFold(parameter, cdsRadius) {
		return string(option.Radius)
	}
	m := flags.Mention(strings.ReplaceAll(parameter, "_", "-"))
	for name, cds := range cdsNames {
		if strings.EqualFold(string(m.Name), cds) {
			m.Name = name
		}
	}
	return m.Numbered()
}

// readParameters takes them from the query and the body. It stores the files of those parameters that may be uploads.
func (c *call) readParameters(mayUpload func(name string) bool) error {
	c.values = make(map[string]string, 8)
	if err := c.addEncoded(c.r.URL.RawQuery); err != nil || c.r.Method != http.MethodPost {
		return err
	}
	most := c.config.Limits.Upload + 2*allParameters
	if c.r.ContentLength > most {
		return c.errUploadLimit()
	}
	body := http.MaxBytesReader(c.w.ResponseWriter, c.r.Body, most)
	kind, details, _ := mime.ParseMediaType(c.r.Header.Get("Content-Type"))
	if kind != "multipart/form-data" {
		encoded, err := io.ReadAll(io.LimitReader(body, 3*allParameters+1))
		return cmp.Or(c.errOfBody(err), c.addEncoded(string(encoded)))
	}
	for parts := multipart.NewReader(body, details["boundary"]); ; {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped one is a body that was cut short
			return nil
		} else if err != nil {
			return c.errOfBody(err)
		}
		if err := c.addPart(part, mayUpload); err != nil {
			return err
		}
	}
}

func (c *call) addEncoded(encoded string) error {
	if len(encoded) > 3*allParameters {
		return errLongParameters
	}
	for pair := range strings.SplitSeq(encoded, "&") {
		name, value, _ := strings.Cut(pair, "=")
		name, nameErr := url.QueryUnescape(name)
		value, err := url.QueryUnescape(value)
		if err = cmp.Or(nameErr, err); err != nil {
			return invalid(name, "the parameters are not URL-encoded: %v", err)
		}
		if err := c.add(name, value); err != nil {
			return err
		}
	}
	return nil
}

var errLongParameters = invalid("", "a request may have %d parameters, of %d KiB in all; send a table as a file of a multipart form", mostParameters, allParameters>>10)

func (p *parameters) add(name, value string) error {
	name = strings.ToLower(name)
	if p.only != nil && !slices.Contains(p.only, name) {
		return nil
	}
	p.bytes += len(name) + len(value)
	switch old, repeated := p.values[name]; {
	case len(value) > parameterBytes:
		return invalid(name, "%.40s is longer than %d KiB, which is the limit", name, parameterBytes>>10)
	case p.bytes > allParameters || len(p.values) >= mostParameters:
		return errLongParameters
	case repeated && old != value:
		return invalid(name, "%.40s is given twice", name)
	case name != "":
		p.values[name] = value
	}
	return nil
}

func (c *call) addPart(part *multipart.Part, mayUpload func(string) bool) error {
	name := strings.ToLower(part.FormName())
	if part.FileName() == "" {
		value, err := io.ReadAll(io.LimitReader(part, parameterBytes+1))
		return cmp.Or(c.errOfBody(err), c.add(name, string(value)))
	}
	if _, repeated := c.values[name]; repeated {
		return invalid(name, "%.40s is given twice", name)
	}
	if mayUpload == nil || !mayUpload(name) {
		return invalid(name, "%.40s cannot be a file", name)
	}
	file, err := c.folder.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, part)
	u := upload{name: fmt.Sprintf("%.100s", strings.ToValidUTF8(part.FileName(), "?")), path: file.Path}
	if c.uploads == nil {
		c.uploads = map[string]upload{}
	}
	c.uploads[name] = u
	return cmp.Or(c.errOfBody(err), file.Close(), c.add(name, u.name))
}

func (c *call) errOfBody(err error) error {
	switch {
	case err == nil || errors.Is(err, disk.ErrFull) || errors.Is(err, disk.ErrTooLarge) || isOfFile(err):
		return err
	case errors.As(err, new(*http.MaxBytesError)):
		return c.errUploadLimit()
	}
	return invalid("", "the body of the request is cut short, or is not the form that its Content-Type says")
}

func (c *call) errUploadLimit() error {
	return refuse(http.StatusRequestEntityTooLarge, "cat1", "the uploads have more than %s, which is the limit; compress them, or send them in parts",
		humanize.IBytes(uint64(c.config.Limits.Upload)))
}

// take returns a parameter, and leaves it out of those that are yet to be used.
func (p *parameters) take(name string) string {
	name = strings.ToLower(name)
	value := p.values[name]
	delete(p.values, name)
	return strings.TrimSpace(value)
}

// noMostRows stands for a request without MAXREC.
const noMostRows = -1

func (p *parameters) takeMostRows() (int64, error) {
	text := p.take("maxrec")
	if text == "" {
		return noMostRows, nil
	}
	rows, err := strconv.ParseInt(text, 10, 64)
	if err != nil || rows < 0 {
		return 0, invalid("maxrec", "MAXREC is %.40q; it must be a whole number, from 0", text)
	}
	return rows, nil
}
