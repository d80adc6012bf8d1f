package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/scratch"
	"github.com/skybeam-project/skybeam/schema/option"
)

// input is a Path, which may be that of an open catalogue, or else a Table that Python holds.
type input struct {
	Path  string
	Open  *opening
	Table *pythonTable
}

// errNeedsJob is no fault: the work is better done as a job.
var errNeedsJob = errors.New("the work needs a job")

// run does a command in memory where it can, and else as a job.
func (c *call) run(ctx context.Context, cmd *command) (*answer, error) {
	inputs, err := c.configure(ctx, cmd)
	if err != nil {
		return nil, err
	}
	if cmd.inMemory != nil && !slices.ContainsFunc(cmd.onlyForJobs, func(flag *pflag.Flag) bool { return flag.Changed }) {
		a, err := c.runInMemory(ctx, cmd, inputs)
		if cmd.job == nil || !errors.Is(err, catalog.ErrTooLarge) && !errors.Is(err, errNeedsJob) {
			return a, err
		}
	}
	return c.runJob(ctx, cmd, inputs)
}

func (c *call) configure(ctx context.Context, cmd *command) ([]*pipelines.Input, error) {
	if err := c.Keywords.set(cmd.flags); err != nil {
		return nil, err
	}
	if cmd.output != nil && cmd.flags.Changed(string(option.Output)) && *cmd.output == "" {
		return nil, option.Errorf("%s must name a file or a folder; leave it out to get the rows back", option.Output)
	}
	inputs, err := cmd.inputs(c)
	if err != nil {
		return nil, err
	}
	var paths []string
	for i, given := range c.Inputs {
		inputs[i].Path = given.Path
		switch {
		case given.Table != nil:
			inputs[i].Name = fmt.Sprintf("table %c", 'A'+i)
			if err := given.Table.checkUsable(i, cmd.flags); err != nil {
				return nil, fmt.Errorf("%s: %w", inputs[i].Name, err)
			}
		case given.Path == "" || given.Path == "-" || given.Path == "/dev/stdin":
			return nil, fmt.Errorf("catalogue %d is %q; give a table, a path or a URL", i+1, given.Path)
		case given.Open != nil:
			if err := given.Open.configure(inputs[i], i+1); err != nil {
				return nil, err
			}
		}
		paths = append(paths, given.Path)
	}
	if o := cmd.options; o.Memory > 0 {
		pipelines.LimitMemory(o.Memory)
		c.cleanUps = append(c.cleanUps, func() { pipelines.LimitMemory(pipelines.DefaultMemory()) })
	}
	if cmd.flags.Changed(string(option.MOC)) {
		err = flags.ReadMOC(ctx, cmd.flags, cmp.Or(cmd.options.Memory, pipelines.DefaultMemory()))
	}
	return inputs, cmp.Or(err, flags.RefuseClashes(ctx, c.Command, cmd.flags, paths))
}

func (c *call) runInMemory(ctx context.Context, cmd *command, inputs []*pipelines.Input) (*answer, error) {
	var resources *catalog.Resources
	if o := cmd.options; o.Memory > 0 || o.Runner.Workers != 0 {
		if err := o.Runner.Validate(); err != nil {
			return nil, err
		}
		resources = catalog.NewResources(o.Runner.Workers, o.Memory)
	}
	catalogs := make([]*catalog.Catalog, len(inputs))
	for i, in := range inputs {
		opened, err := c.open(ctx, cmd, i, *in)
		if err != nil {
			return nil, ofCatalogue{err, i + 1}
		}
		catalogs[i] = opened.Using(resources)
	}
	return cmd.inMemory(ctx, c, catalogs)
}

// open leaves to a job, if there is one, what is remote, what can be read only once, and what is long enough to want its progress shown.
func (c *call) open(ctx context.Context, cmd *command, i int, in pipelines.Input) (*catalog.Catalog, error) {
	const manyRows = 50e6
	hasJob := cmd.job != nil
	switch given := c.Inputs[i]; {
	case given.Table != nil:
		return c.borrow(ctx, cmd, i, in)
	case given.Open != nil:
		return c.server.opened.view(ctx, given.Open.Name, in)
	case hasJob && (!storage.IsLocal(in.Path) || isPipe(in.Path) || source.NamesArchive(in.Path)):
		return nil, errNeedsJob
	}
	opened, err := catalog.Open(ctx, in, nil)
	if err != nil {
		return nil, err
	}
	c.cleanUps = append(c.cleanUps, opened.Close)
	if d := opened.Describe(); hasJob && !d.IsIndex && d.Rows > manyRows {
		return nil, errNeedsJob
	}
	return opened, nil
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// runJob has Python's tables saved first. With no output of the user's, the rows are read back from a temporary one.
func (c *call) runJob(ctx context.Context, cmd *command, inputs []*pipelines.Input) (*answer, error) {
	output, readsBack := "", false
	if cmd.output != nil {
		output, readsBack = *cmd.output, *cmd.output == "" && cmd.inMemory != nil
	}
	var folder string
	if readsBack || slices.ContainsFunc(c.Inputs, func(in input) bool { return in.Table != nil }) {
		made, remove, err := scratch.New(ctx, *cmd.options, output)
		if err != nil {
			return nil, err
		}
		folder, c.cleanUps = made, append(c.cleanUps, func() { _ = remove() }) // what is left is cleared by a later job
	}
	for i, in := range inputs {
		if c.Inputs[i].Table == nil {
			continue
		}
		in.Path = storage.Join(folder, fmt.Sprintf("table-%d.parquet", i+1))
		c.aliases = append(c.aliases, in.Path, in.Name)
		if err := c.save(ctx, i, in, readsBack); err != nil {
			return nil, err
		}
	}
	if readsBack {
		*cmd.output = storage.Join(folder, "rows.parquet")
	}
	cmd.options.Progress = func(p pipelines.Progress) { c.progress.Store(&p) }
	cmd.options.Submitted = func(address string) { c.address.Store(&address) }
	a, err := cmd.job(ctx, c, folder)
	if err != nil || !readsBack {
		return a, err
	}
	entry, err := storage.Stat(ctx, *cmd.output)
	if err != nil {
		return nil, err
	}
	file, err := storage.Open(ctx, entry.Path)
	if err != nil {
		return nil, err
	}
	c.cleanUps = append(c.cleanUps, func() { _ = file.Close() })
	return a, a.fromParquet(file, entry.Size)
}
