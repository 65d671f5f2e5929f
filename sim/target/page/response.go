package page

import (
	"bytes"

	"github.com/sseprove/sseprove/model"
	"github.com/sseprove/sseprove/model/api"
	"github.com/sseprove/sseprove/model/sse"
)

// arrive turns an input on a call's link into bytes, and those into commands.
func (t *tab) arrive(c *call, in *model.Input) {
	var part api.Part
	switch in.Kind {
	case model.GotReply:
		if part, c.writer = t.api.EncodeReply(c.request.Kind, &in.Reply, &t.env.Lists); part.Last {
			t.links[in.Link] = nil
		} else if part.Head == nil && in.Idle {
			part = c.writer.Idle()
		}
	case model.GotFrame, model.GotCutFrame:
		part = c.writer.Frame(&in.Frame)
	case model.Closed:
		if t.links[in.Link] = nil; c.writer != nil {
			part = c.writer.End(in.ByServer)
		}
	case model.Reset:
		t.links[in.Link] = nil
	}

	if part.Head != nil && part.Last && !sse.IsStream(part.Head.Header.Get("Content-Type")) {
		t.respond(c, part.Head, new(string(part.Head.Body)))
		// Where expiry is a status, the response is over while the model's stream is not.
		t.abort(c)
		return
	}
	if part.Head != nil {
		t.respond(c, part.Head, nil)
	}
	if in.Kind == model.GotCutFrame {
		c.writer = nil
		t.read(c, [][]byte{part.Cut(in.Spelling, in.Cut)})
	} else {
		t.read(c, part.Reads(in.Spelling))
	}
	if in.Kind == model.Closed || in.Kind == model.Reset {
		t.end(c, in.Kind == model.Reset)
	}
}

// respond hands over a response's head, and its body unless that is a stream.
func (t *tab) respond(c *call, response *api.Response, body *string) {
	if c.source != nil {
		t.dispatch(c, c.source.Respond(response.Status, response.Header.Get("Content-Type")))
		return
	}
	headers := map[string]string{}
	for name := range response.Header {
		headers[name] = response.Header.Get(name)
	}
	t.commands = append(t.commands, command{Op: "head", ID: c.id, head: &head{response.Status, headers, body}})
}

func (t *tab) read(c *call, reads [][]byte) {
	switch last := len(t.commands) - 1; {
	case len(reads) == 0:
	case c.source != nil:
		t.dispatch(c, c.source.Receive(bytes.Join(reads, nil)))
	case last >= 0 && len(t.commands[last].Reads) == 1 && len(reads) == 1:
		// Frames of one delivery share a read.
		t.commands[last].Reads[0] = append(t.commands[last].Reads[0], reads[0]...)
	default:
		t.commands = append(t.commands, command{Op: "read", ID: c.id, Reads: reads})
	}
}

func (t *tab) end(c *call, reset bool) {
	if c.source != nil {
		t.dispatch(c, c.source.End())
		return
	}
	delete(t.calls, c.id)
	op := "end"
	if reset {
		op = "reset"
	}
	t.commands = append(t.commands, command{Op: op, ID: c.id})
}

// dispatch has the host fire what an EventSource's logic asks for.
func (t *tab) dispatch(c *call, effects []sse.Effect) {
	for i := range effects {
		effect := &effects[i]
		event := &fire{Type: "error", State: int(effect.State)}
		switch effect.Kind {
		case sse.FireOpen:
			event.Type = "open"
		case sse.FireMessage:
			event.Type, event.Data, event.LastID = effect.Event.Type, &effect.Event.Data, effect.Event.LastID
		case sse.FireErrorAndRetry:
			event.Retry = new(effect.Delay.Milliseconds())
		}
		t.commands = append(t.commands, command{Op: "fire", ID: c.id, fire: event})
	}
}
