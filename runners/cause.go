package runners

import (
	"errors"
	"regexp"
	"strings"
)

// causePatterns capture a failure's cause in a runner's report, the most telling
// first. Causes nest, so a pattern's last match is the innermost.
var causePatterns = []*regexp.Regexp{
	regexp.MustCompile(`DoFn\[UID:.*\] failed:\n(.+)`),
	regexp.MustCompile(`(?m)(panic: .*?)(?: goroutine \d+ \[.*)?$`),
	regexp.MustCompile(`(?m)^(?:Caused by: |Exception in thread ".*?" )?((?:[a-z]\w*\.)+[\w$]*(?:Exception|Error)\b.*)`),
}

// bundleFailed marks a report of an error or a panic in a living worker.
const bundleFailed = "process bundle failed"

// javaClasses matches the exception names that Java puts before a message.
var javaClasses = regexp.MustCompile(`^(?:(?:[a-z]\w*\.)+[\w$]+: )+`)

// rootCause reduces a report, which may be a Java trace round Beam's wrapping
// round a DoFn's error, to the one line that says what went wrong.
func rootCause(report string) string {
	for _, pattern := range causePatterns {
		if matches := pattern.FindAllStringSubmatch(report, -1); matches != nil {
			return strings.TrimSpace(javaClasses.ReplaceAllString(matches[len(matches)-1][1], ""))
		}
	}
	return strings.Join(strings.Fields(report), " ")
}

// plainError is err without Beam's wrapping, or nil.
func plainError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(rootCause(err.Error()))
}
