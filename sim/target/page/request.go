package page

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/sseprove/sseprove/model"
	"github.com/sseprove/sseprove/model/api"
	"github.com/sseprove/sseprove/model/sse"
)

// call is one fetch, or one EventSource with all its connections.
type call struct {
	id      int
	http    api.Request
	request model.Request
	// source is nil for a fetch.
	source *sse.Source
	// writer spells the current response. It is nil until the reply, and after a cut.
	writer *api.Writer
}

// mostQueued is far more than a page that waits for its replies ever has.
const mostQueued = 1000

func (t *tab) begin(effect gjson.Result, isSource bool) error {
	header := http.Header{}
	for _, pair := range effect.Get("headers").ForEach {
		header.Set(pair.Get("0").Str, pair.Get("1").Str)
	}
	// A browser lets no page set this header.
	if header.Del("Cookie"); effect.Get("cookies").Bool() {
		header.Set("Cookie", t.cookie)
	}
	c := &call{id: int(effect.Get("id").Int()), http: api.Request{Method: effect.Get("method").Str, URL: effect.Get("url").Str, Header: header}}
	if isSource {
		c.source = sse.NewSource()
	}
	t.calls[c.id] = c
	return t.send(c, false)
}

func (t *tab) reconnect(c *call) error {
	lastID, _ := c.source.Reconnect()
	c.http.Header.Set("Last-Event-ID", lastID)
	return t.send(c, true)
}

func (t *tab) send(c *call, automatic bool) error {
	decoded, err := t.api.DecodeRequest(&c.http, tokens)
	switch {
	case err != nil:
		return fmt.Errorf("made a request that the server cannot answer: %w; map your own under api in sseprove.yaml", err)
	case decoded.Append:
		return errors.New("called the route that moves a ticket, which only the simulator's writers may do")
	case len(t.queue) == mostQueued:
		return fmt.Errorf("has over %d requests waiting for a connection", mostQueued)
	case decoded.User == 0:
		t.note(decoded.Kind.String() + " carries no valid credentials")
	}
	c.request, c.writer = decoded.Request, nil
	c.request.Automatic = automatic
	if len(t.queue) == 0 && slices.Contains(t.links[:], nil) {
		t.connect(c)
	} else {
		t.queue = append(t.queue, c)
	}
	return nil
}

func (t *tab) connect(c *call) {
	link := slices.Index(t.links[:], nil)
	t.links[link] = c
	t.out.Add(model.Send, model.Link(link)).Request = c.request
}

// abort forgets a call, which is nil if it has already ended, and closes its link if it has one.
func (t *tab) abort(c *call) {
	if c == nil {
		return
	}
	delete(t.calls, c.id)
	t.queue = slices.DeleteFunc(t.queue, func(queued *call) bool { return queued == c })
	if link := slices.Index(t.links[:], c); link >= 0 {
		t.links[link] = nil
		t.out.Add(model.Abort, model.Link(link))
	}
}
