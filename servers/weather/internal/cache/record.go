package cache

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"hash/crc32"
	"time"
)

// format opens every cache file. A file of another version is a miss.
const format = "mcp-weather cache 1"

// A Record is a reply as it is stored.
type Record struct {
	Key string `json:"key"`
	// Fetched and Expires are on this machine's clock.
	Fetched time.Time `json:"fetched"`
	Expires time.Time `json:"expires"`
	// Clock is what the provider's clock showed at Fetched.
	Clock time.Time `json:"clock"`
	// Modified is the reply's Last-Modified text.
	Modified string `json:"modified,omitempty"`
	// Note is what an answer from this record must tell its reader.
	Note string `json:"note,omitempty"`
	Body []byte `json:"-"`
}

// NewRecord returns the record of a body that has just arrived.
func NewRecord(body []byte, clock time.Time, lifetime time.Duration) Record {
	// Round drops the monotonic reading, which stands still while a laptop sleeps.
	now := time.Now().Round(0)
	return Record{Fetched: now, Expires: now.Add(lifetime), Clock: clock, Body: body}
}

// Fresh reports whether the record is within its lifetime. One from the
// future, as after the clock was set back, is not.
func (r *Record) Fresh() bool {
	now := time.Now()
	return now.Before(r.Expires) && !now.Before(r.Fetched)
}

// Age returns the time since the record was fetched.
func (r *Record) Age() time.Duration { return max(0, time.Since(r.Fetched)) }

// Now returns the present by the provider's clock, which is right even where
// this machine's is not.
func (r *Record) Now() time.Time { return r.Clock.Add(r.Age()) }

// Encode returns the record as a file: a line with the format and a checksum
// of the rest, a line of JSON, and the body.
func (r *Record) Encode() ([]byte, error) {
	header, err := json.Marshal(r)
	header = append(header, '\n')
	sum := crc32.Update(crc32.ChecksumIEEE(header), crc32.IEEETable, r.Body)
	return bytes.Join([][]byte{firstLine(sum), header, r.Body}, nil), err
}

// Decode reads what Encode wrote, and reports whether it is undamaged.
func Decode(file []byte) (record Record, ok bool) {
	_, rest, _ := bytes.Cut(file, []byte("\n"))
	header, body, _ := bytes.Cut(rest, []byte("\n"))
	if !bytes.HasPrefix(file, firstLine(crc32.ChecksumIEEE(rest))) || json.Unmarshal(header, &record) != nil {
		return Record{}, false
	}
	record.Body = body
	return record, true
}

func firstLine(sum uint32) []byte { return fmt.Appendf(nil, "%s %08x\n", format, sum) }
