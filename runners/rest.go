package runners

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// restAPI calls a cluster's JSON API.
type restAPI struct{ base *url.URL }

type webPage []byte

// requestTimeout bounds a request that the server can answer from memory.
const requestTimeout = 15 * time.Second

// address is the API's address for messages: without a user or a password.
func (a restAPI) address() string {
	public := *a.base
	public.User = nil
	return strings.TrimSuffix(public.String(), "/")
}

// ask makes a quick request with no body.
func (a restAPI) ask(ctx context.Context, method, path string, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return a.send(ctx, method, path, "", nil, answer)
}

func (a restAPI) post(ctx context.Context, path string, question, answer any) error {
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	return a.send(ctx, http.MethodPost, path, "application/json", bytes.NewReader(body), answer)
}

// send makes a request and decodes its JSON into answer, unless that is nil.
// A *webPage takes the body as it is.
func (a restAPI) send(ctx context.Context, method, path, contentType string, body io.Reader, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(a.base.String(), "/")+path, body)
	if err != nil {
		return networkCause(err)
	}
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return networkCause(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	page, wantsPage := answer.(*webPage)
	switch {
	case err != nil:
		return networkCause(err)
	case response.StatusCode >= http.StatusMultipleChoices:
		var refusal struct{ Errors []string }
		if json.Unmarshal(content, &refusal) != nil || refusal.Errors == nil {
			return fmt.Errorf("HTTP %s", response.Status)
		}
		return errors.New(rootCause(strings.Join(refusal.Errors, "\n")))
	case wantsPage:
		*page = content
	case answer != nil && json.Unmarshal(content, answer) != nil:
		return errors.New("the answer is not the expected JSON")
	}
	return nil
}
