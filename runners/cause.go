package runners

import (
	"errors"
	"regexp"
	"strings"
)

// bundleFailed marks the trace of an error or a panic in a living worker.
const bundleFailed = "process bundle failed"

const javaException = `(?:[a-z]\w*\.)+[\w$]*(?:Exception|Error)`

// causePatterns capture a failure's cause in a runner's trace, the most telling
// first. Causes nest, so a pattern's last match is the innermost.
var causePatterns = []*regexp.Regexp{
	regexp.MustCompile(`DoFn\[UID:.*\] failed:\n(.+)`),
	regexp.MustCompile(`(?m)(panic: .*?)(?: goroutine \d+ \[.*)?$`),
	// These two need their class's name to make sense.
	regexp.MustCompile(`java\.lang\.((?:OutOfMemoryError|ClassNotFoundException): .+)`),
	// Lines of stack frames and of suppressed exceptions are indented.
	regexp.MustCompile(`(?m)^(?:\S.*)?` + javaException + `: (.+)`),
	regexp.MustCompile(`(?m)^(?:\S.* )?(` + javaException + `)\r?$`),
}

// rootCause reduces a trace, which may be Java's exceptions round Beam's wrapping
// round a DoFn's error, to the one line that says what went wrong.
func rootCause(trace string) string {
	for _, pattern := range causePatterns {
		if matches := pattern.FindAllStringSubmatch(trace, -1); matches != nil {
			return strings.TrimSpace(matches[len(matches)-1][1])
		}
	}
	return strings.Join(strings.Fields(trace), " ")
}

// plainError is err without Beam's wrapping, or nil.
func plainError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(rootCause(err.Error()))
}
