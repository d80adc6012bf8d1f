package main

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/reflectx"
	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
)

// An element is a value, a key and a value, or a key and a group.
type (
	element []any
	group   []any
	// collection has the elements that are on each worker.
	collection [][]element
)

// runner runs a Beam graph as a cluster would: a step at a time, with one bundle on each worker, and keys dealt out in turn.
// Its workers share no values. Each forgets the job after a bundle, as one that Spark starts afresh would.
type runner struct {
	workers int
	store   *countingStore
}

// workersAtOnce bounds the memory.
const workersAtOnce = 8

func (r runner) run(ctx context.Context, p *beam.Pipeline) error {
	edges, _, err := p.Build()
	if err != nil {
		return err
	}
	made, readers := map[*graph.Node]collection{}, map[*graph.Node]int{}
	for _, edge := range edges {
		for _, in := range edge.Input {
			readers[in.From]++
		}
	}
	for _, edge := range edges {
		r.store.begin(stageOf(edge.Scope()))
		input := make(collection, r.workers)
		for _, in := range edge.Input {
			for worker, elements := range made[in.From] {
				input[worker] = append(input[worker], elements...)
			}
			if readers[in.From]--; readers[in.From] == 0 {
				delete(made, in.From)
			}
		}
		outputs, err := r.step(ctx, edge, input)
		if err != nil {
			return fmt.Errorf("%s: %w", edge.Scope(), err)
		}
		for i, out := range edge.Output {
			made[out.To] = outputs[i]
		}
	}
	return nil
}

func stageOf(s *graph.Scope) string {
	for s.Parent != nil && s.Parent.Parent != nil {
		s = s.Parent
	}
	return s.Label
}

func (r runner) step(ctx context.Context, edge *graph.MultiEdge, input collection) ([]collection, error) {
	switch edge.Op {
	case graph.Impulse:
		return []collection{{{{[]byte{}}}}}, nil
	case graph.Flatten:
		return []collection{input}, nil
	case graph.CoGBK:
		return []collection{r.groupByKey(input)}, nil
	case graph.ParDo:
		return r.parDo(ctx, edge, input)
	}
	return nil, fmt.Errorf("the simulation has no %s", edge.Op)
}

func (r runner) groupByKey(input collection) collection {
	var keys []any
	groups, output := map[any]group{}, make(collection, r.workers)
	for _, elements := range input {
		for _, e := range elements {
			if groups[e[0]] == nil {
				keys = append(keys, e[0])
			}
			groups[e[0]] = append(groups[e[0]], e[1])
		}
	}
	for _, key := range keys {
		worker := reflect.ValueOf(key).Int() % int64(r.workers)
		output[worker] = append(output[worker], element{key, groups[key]})
	}
	return output
}

func (r runner) parDo(ctx context.Context, edge *graph.MultiEdge, input collection) ([]collection, error) {
	outputs := make([]collection, len(edge.Output))
	for i := range outputs {
		outputs[i] = make(collection, r.workers)
	}
	var bundles errgroup.Group
	bundles.SetLimit(workersAtOnce)
	for worker, elements := range input {
		if len(elements) > 0 {
			b := &bundle{ctx: ctx, emit: func(output int, e element) { outputs[output][worker] = append(outputs[output][worker], e) }}
			bundles.Go(func() error { return b.run(edge.DoFn, worker, elements) })
		}
	}
	return outputs, bundles.Wait()
}

// bundle is one worker's part of a ParDo.
type bundle struct {
	ctx  context.Context
	emit func(output int, e element)
}

func (b *bundle) run(fn *graph.DoFn, worker int, elements []element) error {
	if fn.Recv == nil {
		return b.call(fn.Fn.Fn, elements...)
	}
	fields, err := json.Marshal(fn.Recv)
	if err != nil {
		return err
	}
	own := reflect.New(reflect.TypeOf(fn.Recv).Elem())
	fields = []byte(strings.ReplaceAll(string(fields), "s3://"+jobBucket, fmt.Sprint("s3://", workerPrefix, worker)))
	if err := json.Unmarshal(fields, own.Interface()); err != nil {
		return err
	}
	if err := b.call(reflectx.MakeFunc(own.MethodByName("ProcessElement").Interface()), elements...); err != nil {
		return err
	}
	if finish := own.MethodByName("FinishBundle"); finish.IsValid() {
		if err := b.call(reflectx.MakeFunc(finish.Interface()), nil); err != nil {
			return err
		}
	}
	dir := own.Elem().FieldByName("Dir")
	if !dir.IsValid() || dir.String() == "" {
		return nil
	}
	area, err := staging.Join(dir.String())
	if err == nil {
		area.Close()
	}
	return err
}

// call gives a DoFn's function each element. Its parameters are perhaps a context, then the element's parts, and then emitters.
func (b *bundle) call(f reflectx.Func, elements ...element) error {
	t, first := f.Type(), 0
	args := make([]any, t.NumIn())
	if t.In(0) == reflect.TypeFor[context.Context]() {
		args[0], first = b.ctx, 1
	}
	for output, at := 0, first+len(elements[0]); at < len(args); output, at = output+1, at+1 {
		args[at] = b.emitter(t.In(at), output)
	}
	for _, e := range elements {
		for i, part := range e {
			args[first+i] = part
			if values, ok := part.(group); ok {
				args[first+i] = values.iterator(t.In(first + i))
			}
		}
		results := f.Call(args)
		if last := len(results) - 1; last >= 0 && t.Out(last) == reflect.TypeFor[error]() {
			if err, failed := results[last].(error); failed {
				return err
			}
			results = results[:last]
		}
		if len(results) > 0 {
			b.emit(0, results)
		}
	}
	return nil
}

func (b *bundle) emitter(t reflect.Type, output int) any {
	return reflect.MakeFunc(t, func(parts []reflect.Value) []reflect.Value {
		e := make(element, len(parts))
		for i, part := range parts {
			e[i] = part.Interface()
		}
		b.emit(output, e)
		return nil
	}).Interface()
}

func (g group) iterator(t reflect.Type) any {
	return reflect.MakeFunc(t, func(into []reflect.Value) []reflect.Value {
		more := len(g) > 0
		if more {
			into[0].Elem().Set(reflect.ValueOf(g[0]))
			g = g[1:]
		}
		return []reflect.Value{reflect.ValueOf(more)}
	}).Interface()
}
