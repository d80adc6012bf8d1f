package runners

import (
	"context"
	"log"
	"log/slog"
	"runtime"
	"strings"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	beamlog "github.com/apache/beam/sdks/v2/go/pkg/beam/log"
)

// initBeam initialises Beam, silently, and undoes its takeover of slog.
var initBeam = sync.OnceFunc(func() {
	beamlog.SetLogger(silence{})
	if !beam.Initialized() {
		replaceDefaultLogger(func(host *slog.Logger) *slog.Logger {
			beam.Init()
			return host
		})
	}
})

// mutePrism filters the default slog logger, to which prism writes directly.
func mutePrism() {
	replaceDefaultLogger(func(host *slog.Logger) *slog.Logger {
		if _, muted := host.Handler().(withoutBeam); muted {
			return host
		}
		return slog.New(withoutBeam{host.Handler()})
	})
}

var defaultLoggerMu sync.Mutex

// replaceDefaultLogger sets slog's default but, unlike slog.SetDefault, leaves
// package log alone: slog's built-in handler writes there, and would loop.
func replaceDefaultLogger(replace func(host *slog.Logger) *slog.Logger) {
	defaultLoggerMu.Lock()
	defer defaultLoggerMu.Unlock()
	output, flags := log.Writer(), log.Flags()
	if next := replace(slog.Default()); next != slog.Default() {
		slog.SetDefault(next)
		log.SetOutput(output)
		log.SetFlags(flags)
	}
}

type silence struct{}

func (silence) Log(context.Context, beamlog.Severity, int, string) {}

// withoutBeam drops the records that Beam's code logs.
type withoutBeam struct{ slog.Handler }

func (h withoutBeam) Handle(ctx context.Context, r slog.Record) error {
	caller, _ := runtime.CallersFrames([]uintptr{r.PC}).Next()
	if strings.HasPrefix(caller.Function, "github.com/apache/beam/") {
		return nil
	}
	return h.Handler.Handle(ctx, r)
}

func (h withoutBeam) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withoutBeam{h.Handler.WithAttrs(attrs)}
}

func (h withoutBeam) WithGroup(name string) slog.Handler {
	return withoutBeam{h.Handler.WithGroup(name)}
}
