package stdio

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"regexp"
	"slices"
)

// edgeBytes is how much of each end of a refused line is searched for its id.
const edgeBytes = 512

// A frame is one line of input.
type frame struct {
	data []byte
	// refusal is set for a line past a limit, with its request id if that was found.
	refusal string
	id      jsontext.Value
}

// readFrame returns the next line that is not blank, in memory of its own.
func readFrame(in *bufio.Reader) (frame, error) {
	var start [][]byte // of a line that is longer than the buffer
	for size := 0; ; {
		chunk, err := in.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		if size += len(chunk); size > MaxMessageBytes+len("\r\n") {
			return discardLine(in, start[0], slices.Concat(start[len(start)-1], chunk), more), nil
		}
		if more {
			start = append(start, bytes.Clone(chunk))
			continue
		}
		line := bytes.Join(append(start, chunk), nil)
		if data := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(data) > 0 {
			if refusal := Excess(data); refusal != "" {
				return frame{refusal: refusal, id: findID(data[:edgeBytes], data[len(data)-edgeBytes:])}, nil
			}
			return frame{data: data}, nil
		}
		if err != nil {
			return frame{}, io.EOF
		}
		start, size = nil, 0
	}
}

func discardLine(in *bufio.Reader, head, tail []byte, more bool) frame {
	head, tail = head[:edgeBytes], tail[len(tail)-edgeBytes:]
	for more {
		chunk, err := in.ReadSlice('\n')
		more = errors.Is(err, bufio.ErrBufferFull)
		tail = append(tail, chunk[max(0, len(chunk)-edgeBytes):]...)
		tail = tail[len(tail)-edgeBytes:]
	}
	return frame{refusal: TooLarge, id: findID(head, tail)}
}

// findID looks for a request's id before its params and after them, so that
// the client's call fails at once and does not wait for a reply.
func findID(head, tail []byte) jsontext.Value {
	const id = `"id"\s*:\s*(-?(?:0|[1-9]\d*)|"[\w .:-]*")\s*`
	if match := regexp.MustCompile(`^\s*\{[^{\[]*?` + id + `,`).FindSubmatch(head); match != nil {
		return match[1]
	}
	if match := regexp.MustCompile(`[^\\]` + id + `(?:,[^{}\[\]]*)?\}\s*$`).FindSubmatch(tail); match != nil {
		return match[1]
	}
	return nil
}
