package flags

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/healpix"
)

// parsed is a flag whose value has a type of its own.
type parsed[T comparable] struct {
	value *T
	kind  string
	parse func(string) (T, error)
}

func (p parsed[T]) Type() string { return p.kind }

func (p parsed[T]) Set(s string) (err error) {
	*p.value, err = p.parse(s)
	return err
}

func (p parsed[T]) String() string {
	var zero T
	if *p.value == zero {
		return ""
	}
	return fmt.Sprint(*p.value)
}

// Angle takes an angle of more than 0.
func Angle(value *healpix.Angle) pflag.Value {
	return parsed[healpix.Angle]{value, "angle", func(s string) (healpix.Angle, error) {
		angle, err := healpix.ParseAngle(s)
		if err == nil && angle <= 0 {
			err = errors.New("it must be more than 0")
		}
		return angle, err
	}}
}

// Size takes a number of bytes, with its unit.
func Size(value *int64) pflag.Value {
	return parsed[int64]{value, "size", func(s string) (int64, error) {
		size, err := humanize.ParseBytes(s)
		if err != nil || size < 1e6 || size > math.MaxInt64/1024 {
			return 0, errors.New("write a size from 1MiB up, with its unit, as in 4GiB")
		}
		return int64(size), nil
	}}
}

// Count takes a whole number, which may have an exponent.
func Count(value *int64) pflag.Value {
	return parsed[int64]{value, "count", func(s string) (int64, error) {
		n, err := strconv.ParseFloat(s, 64)
		if err != nil || n < 0 || n > 1<<53 || n != math.Trunc(n) {
			return 0, errors.New("write a whole number, as in 20000 or 2e4")
		}
		return int64(n), nil
	}}
}

// OutputPath takes - for standard output, which is the empty path.
func OutputPath(value *string) pflag.Value {
	return parsed[string]{value, "file", func(s string) (string, error) {
		if s == "-" {
			return "", nil
		}
		return s, nil
	}}
}
