package moc

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/skybeam-project/skybeam/healpix"
)

// parseWords reads a file twice: to count its spans, and then to keep them.
func parseWords(file *io.SectionReader, each func(io.Reader, func(healpix.Span)) error, budget int64) ([]healpix.Span, error) {
	var count int64
	if err := each(io.NewSectionReader(file, 0, file.Size()), func(healpix.Span) { count++ }); err != nil {
		return nil, err
	}
	spans, err := makeRoom(count, budget)
	if err != nil {
		return nil, err
	}
	err = each(io.NewSectionReader(file, 0, file.Size()), func(s healpix.Span) { spans = append(spans, s) })
	return spans, err
}

// eachTextSpan reads terms such as "3/1,5-9 4/17".
func eachTextSpan(r io.Reader, visit func(healpix.Span)) error {
	terms := bufio.NewScanner(r)
	terms.Buffer(make([]byte, 64<<10), 1<<20)
	terms.Split(splitTerms)
	order := notANumber
	for terms.Scan() {
		term := terms.Bytes()
		if term[0] == '#' {
			continue
		}
		rest := term
		if before, after, found := bytes.Cut(term, []byte("/")); found {
			order, rest = number(bytes.TrimPrefix(before, []byte("s"))), after
		}
		if len(rest) == 0 && order != notANumber {
			continue
		}
		from, to, isRange := bytes.Cut(rest, []byte("-"))
		if !isRange {
			to = from
		}
		first, last := number(from), number(to)
		if max(order, first, last) == notANumber {
			return fmt.Errorf("%.20q is not a term of the form ORDER/CELL or ORDER/FIRST-LAST", term)
		}
		span, err := cells(order, first, last)
		if err != nil {
			return err
		}
		visit(span)
	}
	if terms.Err() == nil && order == notANumber {
		return errors.New("it is empty")
	}
	return terms.Err()
}

// splitTerms is a bufio.SplitFunc for terms, and for comments, which run from # to the end of the line.
func splitTerms(data []byte, atEOF bool) (advance int, token []byte, err error) {
	const separators = ", \t\n\v\f\r"
	rest, ends := bytes.TrimLeft(data, separators), separators+"#"
	if bytes.HasPrefix(rest, []byte("#")) {
		ends = "\n"
	}
	start := len(data) - len(rest)
	if end := bytes.IndexAny(rest, ends); end >= 0 {
		return start + end, rest[:end], nil
	}
	if atEOF && len(rest) > 0 {
		return len(data), rest, nil
	}
	return start, nil, nil
}

const notANumber uint64 = math.MaxUint64

func number(text []byte) uint64 {
	n, err := strconv.ParseUint(string(text), 10, 64)
	if err != nil {
		return notANumber
	}
	return n
}

var errJSON = errors.New(`in JSON it must map orders to lists of cells, as in {"3": [1, 5]}`)

func eachJSONSpan(r io.Reader, visit func(healpix.Span)) error {
	tokens := json.NewDecoder(bufio.NewReaderSize(r, 64<<10))
	tokens.UseNumber()
	next := func() json.Token {
		token, err := tokens.Token()
		if err != nil {
			return err
		}
		return token
	}
	for next(); tokens.More(); { // after the opening brace
		key, _ := next().(string)
		order := number([]byte(key))
		if order == notANumber || next() != json.Delim('[') {
			return errJSON
		}
		for token := next(); token != json.Delim(']'); token = next() {
			digits, _ := token.(json.Number)
			cell := number([]byte(digits))
			if cell == notANumber {
				return errJSON
			}
			span, err := cells(order, cell, cell)
			if err != nil {
				return err
			}
			visit(span)
		}
	}
	if next() != json.Delim('}') || next() != json.Token(io.EOF) {
		return errJSON
	}
	return nil
}
