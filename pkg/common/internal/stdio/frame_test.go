package stdio

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/jsontext"
	"testing"

	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

// Whatever a client sends, the server writes only lines of JSON, answers the
// next request, and ends at EOF.
func FuzzServe(f *testing.F) {
	f.Add([]byte("\xef\xbb\xbf{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}\r\n\n{"))
	f.Add([]byte(`[{"jsonrpc":"2.0","id":"a","method":"ping"},{"id":1,"result":{}},5]`))
	f.Add([]byte(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":{}}}`))
	f.Fuzz(func(t *testing.T, sent []byte) {
		in := bytes.NewBuffer(append(bytes.Clone(sent), "\n"+`{"jsonrpc":"2.0","id":"the last one","method":"ping"}`...))
		var out bytes.Buffer
		decline := func(context.Context, Params, func(Result)) bool { return false }
		if err := Serve(t.Context(), server.NewMCPServer("s", "1", server.WithToolCapabilities(false)), decline, in, &out); err != nil {
			t.Fatal(err)
		}
		if !bytes.Contains(out.Bytes(), []byte(`"id":"the last one","result"`)) {
			t.Fatalf("no last reply in %s", &out)
		}
		for line := range bytes.Lines(out.Bytes()) {
			if !jsontext.Value(line).IsValid(jsonview.Lenient) {
				t.Fatalf("not JSON: %q", line)
			}
		}
	})
}

func TestLongestMessageIsAccepted(t *testing.T) {
	longest := bytes.Repeat([]byte("x"), MaxMessageBytes)
	next, err := readFrame(bufio.NewReader(bytes.NewReader(append(longest, "\r\n"...))))
	if err != nil || next.refusal != "" || len(next.data) != MaxMessageBytes {
		t.Errorf("got %d bytes, %q, %v", len(next.data), next.refusal, err)
	}
}
