package model

import "errors"

// The links of a Host. It has at most one request of each kind open.
const (
	SubmitLink Link = iota
	StreamLink
	SnapshotLink
)

// HostState is all that a Host remembers. It is comparable, and zero once unmounted.
type HostState struct {
	State
	// Key is kept only until there is a ticket.
	Key  Text
	User User
	// Active is false before mount, after unmount, and once a 4xx has stopped the client.
	Active bool

	Submitting, Streaming, Fetching bool
	// Waiting is true during the retry delay.
	Waiting bool
	// NeedsSnapshot holds the stream back until a snapshot has arrived.
	NeedsSnapshot bool
	// Scratch belongs to faults.
	Scratch uint8
}

// Host is the reference client's connection logic. It feeds a reducer, never filters what the
// reducer sees, and makes the requests that the reducer's view calls for.
type Host struct {
	HostState
	env     *Env
	reducer Reducer
}

// NewHost returns a client around a reducer.
func NewHost(env *Env, reducer Reducer) *Host { return &Host{env: env, reducer: reducer} }

// Hosted is a client whose whole state is a HostState, which a search can save and restore.
type Hosted interface {
	Client
	Memory() *HostState
}

// Memory implements Hosted.
func (h *Host) Memory() *HostState { return &h.HostState }

// Step implements Client.
func (h *Host) Step(inputs []Input, out *Output) error {
	for i := range inputs {
		if inputs[i].Kind == Mount {
			h.HostState = HostState{Active: true, User: inputs[i].User, Key: inputs[i].Key}
		}
		if !h.Active {
			continue
		}
		before := h.View
		if err := h.handle(&inputs[i], out); err != nil {
			if _, thrown := errors.AsType[Thrown](err); !thrown {
				return err
			}
			out.Thrown = err
		}
		if h.Active && h.View != before {
			out.Add(Render, 0).View = h.View
		}
	}
	if h.Active {
		h.request(out)
	}
	return nil
}

func (h *Host) handle(in *Input, out *Output) error {
	switch in.Kind {
	case Mount:
		if in.Ticket != 0 {
			return h.follow(in.Ticket)
		}
	case Unmount:
		h.stop(out)
	case Timer:
		h.Waiting = false
	case GotReply:
		return h.onReply(in, out)
	case GotFrame:
		return h.onFrame(&in.Frame, out)
	case Silence:
		h.abort(in.Link, out)
		return h.onFailure(in.Link, out)
	case Closed, Reset:
		*h.busy(in.Link) = false
		return h.onFailure(in.Link, out)
	}
	return nil
}

func (h *Host) follow(ticket Ticket) error {
	err := h.reducer.Init(&h.State, ticket)
	h.Ticket, h.Key = ticket, Text{}
	return err
}

func (h *Host) onReply(in *Input, out *Output) error {
	code := in.Reply.Code
	if in.Link == StreamLink && code == OK {
		return nil
	}
	*h.busy(in.Link) = false
	switch {
	case code >= 500:
		return h.onFailure(in.Link, out)
	case code >= 400:
		h.stop(out)
	case in.Link == SubmitLink && h.Ticket == 0:
		return h.follow(in.Reply.Snapshot.Ticket)
	case in.Link == StreamLink:
		h.resynchronize(out)
	case in.Link == SnapshotLink:
		h.NeedsSnapshot = false
		return h.reducer.OnSnapshot(&h.State, &in.Reply.Snapshot)
	}
	return nil
}

func (h *Host) onFrame(frame *Frame, out *Output) error {
	switch frame.Kind {
	case ExpiredFrame:
		h.resynchronize(out)
	case EventFrame, StrayFrame:
		hadConflict, wasSyncing := h.Conflict, h.Syncing
		err := h.reducer.OnEvent(&h.State, &frame.Event)
		switch {
		case h.Conflict && !hadConflict && !h.env.NoSnapshots:
			// A snapshot that was asked for earlier may predate the verdict.
			h.abort(SnapshotLink, out)
			h.stopWaiting(out)
			h.NeedsSnapshot = true
		case h.env.NoSnapshots && h.Syncing && (!wasSyncing || frame.Event.Seq > h.Seq+1):
			h.resynchronize(out)
		}
		return err
	}
	return nil
}

// resynchronize gives up a stream that cannot bring the page up to date.
func (h *Host) resynchronize(out *Output) {
	h.abort(StreamLink, out)
	if h.env.NoSnapshots {
		h.wait(out)
	} else {
		h.NeedsSnapshot = true
	}
}

func (h *Host) onFailure(link Link, out *Output) error {
	if link == SubmitLink && h.env.NoKeys {
		// Without a key, a retry could create a second ticket.
		h.stop(out)
		return nil
	}
	h.wait(out)
	if link == StreamLink {
		return h.reducer.OnDisconnect(&h.State)
	}
	return nil
}

// request brings the open requests in line with what the view calls for.
func (h *Host) request(out *Output) {
	done := h.env.Terminal(h.Status)
	if done {
		h.abort(StreamLink, out)
	}
	if h.Waiting {
		return
	}
	if h.Ticket == 0 {
		if !h.Submitting {
			h.submit(out)
		}
		return
	}
	if (h.Syncing || h.NeedsSnapshot) && !h.Fetching && !h.env.NoSnapshots {
		h.send(SnapshotLink, SnapshotRequest, out).Ticket = h.Ticket
	}
	if !done && !h.Streaming && !h.NeedsSnapshot {
		request := h.send(StreamLink, StreamRequest, out)
		request.Ticket, request.Cursor, request.HasCursor = h.Ticket, h.Seq, true
	}
}

func (h *Host) submit(out *Output) {
	request := h.send(SubmitLink, SubmitRequest, out)
	if !h.env.NoKeys {
		request.Key = h.Key
	}
}

func (h *Host) send(link Link, kind RequestKind, out *Output) *Request {
	*h.busy(link) = true
	request := &out.Add(Send, link).Request
	request.Kind, request.User, request.Watchdog = kind, h.User, true
	return request
}

func (h *Host) abort(link Link, out *Output) {
	if busy := h.busy(link); *busy {
		*busy = false
		out.Add(Abort, link)
	}
}

func (h *Host) busy(link Link) *bool {
	switch link {
	case SubmitLink:
		return &h.Submitting
	case StreamLink:
		return &h.Streaming
	default:
		return &h.Fetching
	}
}

func (h *Host) wait(out *Output) {
	if !h.Waiting {
		h.Waiting = true
		out.Add(SetTimer, 0).Delay = RetryDelay
	}
}

func (h *Host) stopWaiting(out *Output) {
	if h.Waiting {
		h.Waiting = false
		out.Add(ClearTimer, 0)
	}
}

func (h *Host) stop(out *Output) {
	for link := SubmitLink; link <= SnapshotLink; link++ {
		h.abort(link, out)
	}
	h.stopWaiting(out)
	h.HostState = HostState{}
}
