package runners

import (
	"strings"
	"testing"
)

func TestValidate(t *testing.T) {
	for _, o := range []Options{
		{},
		{Name: "prism", Workers: 3},
		{Name: "flink", Master: "host:8081", Jars: "jars", WorkerPath: "/opt/skybeam"},
		{Name: "spark", Endpoint: "host:8099", Workers: 2},
	} {
		if err := o.Validate(); err != nil {
			t.Errorf("%+v: %v", o, err)
		}
	}
	for want, o := range map[string]Options{
		`--runner is "dataflow"`:           {Name: "dataflow"},
		"--workers is -1":                  {Workers: -1},
		"--master needs --runner flink":    {Master: "host:8081"},
		"--worker-path needs --runner":     {Name: "prism", WorkerPath: "/opt/skybeam"},
		"needs --master spark://HOST:7077": {Name: "spark"},
		"not both":                         {Name: "flink", Master: "a:1", Endpoint: "b:2"},
		"--jars has no use":                {Name: "flink", Endpoint: "b:2", Jars: "jars"},
		"--endpoint needs --workers":       {Name: "flink", Endpoint: "b:2"},
		"absolute path":                    {Name: "flink", Master: "a:1", WorkerPath: "skybeam"},
	} {
		if err := o.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
}
