package api

import (
	"bytes"
	"strings"
	"testing"

	"github.com/sseprove/sseprove/model"
	"github.com/sseprove/sseprove/model/sse"
)

func TestSpellingsMeanTheSameAndCutsDeliverNothing(t *testing.T) {
	a := mustParse(t, jobs)
	frame := feed(a)[0]
	_, w := a.EncodeReply(model.StreamRequest, &model.Reply{Code: model.OK}, nil)
	part := w.Frame(&frame)
	for spelling := range model.Coalesced {
		body := bytes.Join(part.Reads(spelling), nil)
		items, _ := new(sse.Parser).Feed(nil, body)
		before := len(items) - 1
		equal(t, before == 0, spelling == model.BOM)
		message, err := a.NewReader(&model.Request{}).Read(&items[before].Event)
		message.Event.Ticket = 1
		equal(t, err, nil)
		equal(t, message.Event, frame.Event)
		equal(t, len(body) > 64<<10, spelling == model.Huge)
		for point := range model.BeforeBlankLine + 1 {
			cut := part.Cut(spelling, point)
			items, _ = new(sse.Parser).Feed(nil, cut)
			equal(t, len(items), before)
			equal(t, strings.HasSuffix(strings.TrimSpace(string(cut)), "id: 1"), point == model.AfterID)
		}
	}
}
