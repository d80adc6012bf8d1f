package bridge

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// command is one use of a function of the package. Its flags are the command line's.
type command struct {
	flags *pflag.FlagSet
	// onlyForJobs are the flags that a request in memory cannot honour.
	onlyForJobs []*pflag.Flag
	options     *pipelines.Options
	// matches says that the catalogues are only matched, grouped or merged.
	matches bool
	// output is nil if the job writes nothing.
	output *string

	// inputs follows the setting of the flags, and returns where the job keeps each of the call's inputs.
	inputs func(c *call) ([]*pipelines.Input, error)
	// inMemory and job are the two ways to do the work. Either may be nil.
	inMemory func(ctx context.Context, c *call, catalogs []*catalog.Catalog) (*answer, error)
	job      func(ctx context.Context, c *call, scratch string) (*answer, error)
}

var commands = map[string]func(*command){
	"match": matchCommand, "merge": mergeCommand, "group": groupCommand, "cone": coneCommand, "index": indexCommand,
	"info": infoCommand, "read": readCommand, "open": openCommand,
}

func newCommand(name string) (*command, error) {
	define, known := commands[name]
	if !known {
		return nil, fmt.Errorf("there is no function %q that takes keywords", name)
	}
	cmd := &command{flags: pflag.NewFlagSet(name, pflag.ContinueOnError), options: &pipelines.Options{}}
	cmd.flags.SortFlags = false
	define(cmd)
	return cmd, nil
}

// addForJobs notes the flags that add defines. So a new flag among them is never ignored.
func (cmd *command) addForJobs(add func()) {
	before := 0
	cmd.flags.VisitAll(func(*pflag.Flag) { before++ })
	add()
	cmd.flags.VisitAll(func(flag *pflag.Flag) {
		before--
		if name := option.Name(flag.Name); before < 0 && name != option.Memory && name != option.Workers && name != option.MOC {
			cmd.onlyForJobs = append(cmd.onlyForJobs, flag)
		}
	})
}

// writes adds the flags of any job, after those that add defines.
func (cmd *command) writes(output *string, options *pipelines.Options, add func()) {
	cmd.output, cmd.options = output, options
	cmd.addForJobs(func() {
		add()
		flags.Publishing(cmd.flags, options)
		flags.Running(cmd.flags, options)
	})
}

func only(in *pipelines.Input) func(*call) ([]*pipelines.Input, error) {
	return func(*call) ([]*pipelines.Input, error) { return []*pipelines.Input{in}, nil }
}

// several is for a job whose catalogues are set by finish.
func several(finish func(paths []string) error, catalogs *[]match.Catalog) func(*call) ([]*pipelines.Input, error) {
	return func(c *call) (inputs []*pipelines.Input, err error) {
		err = finish(make([]string, len(c.Inputs)))
		for i := range *catalogs {
			inputs = append(inputs, &(*catalogs)[i].Input)
		}
		return inputs, err
	}
}

// summedUp returns the answer of a job that wrote its output, or else of one whose rows are handed back.
func (c *call) summedUp(result any, s *pipelines.Summary, output, found string) *answer {
	a := &answer{Summary: result, Text: words.InMemory(s, found)}
	if c.Keywords[string(option.Output)] != nil {
		a.Text = words.Job(s, output, found)
	}
	for i := range s.Inputs {
		a.Hints = append(a.Hints, hintsOf(s.Inputs[i].Faults)...)
	}
	return a
}

// hintsOf makes warnings of what was passed over, since nobody sees a summary without asking for it.
func hintsOf(f schema.Faults) []string {
	return strings.FieldsFunc(words.Faults(f), func(r rune) bool { return r == '\n' })
}
