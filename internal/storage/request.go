package storage

import (
	"context"
	"net/http"
)

// Ask sends a request to a web service, which may take minutes to answer, and hands the reply to read whatever its
// status. It tries again as for any remote file while the request or read fails in a way that is Transient.
// Errors name the service as name.
func Ask(ctx context.Context, name string, request func() (*http.Request, error), read func(*http.Response) error) error {
	return retryDo(ctx, "ask", name, func() error {
		r, err := request()
		if err != nil {
			return err
		}
		reply, err := patientClient().Do(r)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		return read(reply)
	})
}

// Refusal explains a reply whose status is an error.
func Refusal(reply *http.Response) error { return replyCause(reply, "") }
