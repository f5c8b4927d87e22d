// Package outline draws a tree as indented lines that fit a budget: level by
// level from the top, with counts for each folder that stays folded. Start at [Draw].
package outline

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/walk"
)

const indent = "  "

// Options say how much to draw.
type Options struct {
	walk.Options
	// Depth is how many levels to show, or 0 for all that fit in Room bytes.
	Depth, Room int
	// Printable makes a name safe for a line of its own.
	Printable func(string) string
}

// An Outline is a drawn tree.
type Outline struct {
	Text string
	// Folded is how many folders were folded for want of room, and Unlisted how
	// many entries of the top folder did not fit.
	Folded, Unlisted int
	Skipped          walk.Skipped
}

type folder struct {
	files, folders int
	// lines are its entries, or as many as could ever be shown.
	lines  []line
	isOpen bool
}

type line struct {
	text string
	// rel is a subfolder's [walk.Folder.Rel].
	rel string
}

type drawing struct {
	Options
	mu      sync.Mutex
	folders map[string]*folder
	// bytes is the size so far of each level's lines.
	bytes []int
}

// Draw draws the folder start. If ctx ends, it returns what it has with the error.
func Draw(ctx context.Context, start safepath.Path, options Options) (Outline, error) {
	d := &drawing{Options: options, folders: map[string]*folder{}}
	skipped, err := walk.Walker[struct{}]{Options: options.Options, OnFolder: d.note}.Run(ctx, start, nil)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.folders[""] == nil {
		return Outline{}, err
	}
	skipped.Protected = 0 // they are shown, and marked
	outline := d.unfold()
	var text strings.Builder
	d.write(&text, d.folders[""], 0)
	outline.Text, outline.Skipped = text.String(), skipped
	return outline, err
}

// note keeps what may be shown of a folder, and reports whether its subfolders may be.
func (d *drawing) note(f *walk.Folder) bool {
	noted, size := &folder{}, 0
	entries := f.Entries
	if len(f.Secrets) > 0 {
		entries = slices.SortedFunc(slices.Values(slices.Concat(entries, f.Secrets)), safepath.Entry.Compare)
	}
	for _, e := range entries {
		if e.IsDir() {
			noted.folders++
		} else {
			noted.files++
		}
		if size <= d.Room {
			l := d.lineOf(f, e)
			noted.lines, size = append(noted.lines, l), size+f.Depth*len(indent)+len(l.text)+1
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.folders[f.Rel] = noted
	if f.Depth == len(d.bytes) {
		d.bytes = append(d.bytes, 0)
	}
	d.bytes[f.Depth] += size
	above := 0
	for _, level := range d.bytes[:f.Depth] {
		above += level
	}
	if f.Depth > 0 && (above+size > d.Room || f.Depth == d.Depth) {
		noted.lines = nil
	}
	return noted.lines != nil
}

func (d *drawing) lineOf(f *walk.Folder, e safepath.Entry) line {
	l := line{text: d.Printable(e.Name)}
	if e.IsDir() {
		l.text, l.rel = l.text+"/", f.Rel+e.Name+"/"
	}
	if _, isSecret := slices.BinarySearchFunc(f.Secrets, e, safepath.Entry.Compare); isSecret {
		l.text += " (protected)"
	} else if e.Type == fs.ModeSymlink {
		l.text += " (link)"
	}
	return l
}

// counts returns what follows the name of a folder that is not open.
func (f *folder) counts() string {
	var parts []string
	for i, n := range []int{f.files, f.folders} {
		if n > 0 {
			parts = append(parts, english.Count(n, []string{"file", "folder"}[i]))
		}
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

func (d *drawing) render(l line, depth int) string {
	text := strings.Repeat(indent, depth) + l.text
	if sub := d.folders[l.rel]; l.rel != "" && sub != nil && !sub.isOpen {
		text += sub.counts()
	}
	return text + "\n"
}

// unfold opens folders a level at a time. In the first level that does not fit
// it opens the smallest, and goes no deeper.
func (d *drawing) unfold() (o Outline) {
	top, room := d.folders[""], d.Room
	for i, l := range top.lines {
		if room -= len(d.render(l, 0)); room < 0 {
			top.lines = top.lines[:i]
			break
		}
	}
	o.Unlisted = top.files + top.folders - len(top.lines)
	for level, depth := d.subfolders(top), 1; len(level) > 0 && depth != d.Depth; depth++ {
		slices.SortStableFunc(level, func(a, b *folder) int { return a.files + a.folders - b.files - b.folders })
		var next []*folder
		mayOpen := o.Folded == 0 && o.Unlisted == 0
		for _, f := range level {
			cost := -len(f.counts())
			for _, l := range f.lines {
				cost += len(d.render(l, depth))
			}
			if f.isOpen = mayOpen && f.lines != nil && cost <= room; f.isOpen {
				room, next = room-cost, append(next, d.subfolders(f)...)
			} else {
				o.Folded++
			}
		}
		level = next
	}
	return o
}

func (d *drawing) subfolders(f *folder) (subs []*folder) {
	for _, l := range f.lines {
		if sub := d.folders[l.rel]; l.rel != "" && sub != nil && sub.files+sub.folders > 0 {
			subs = append(subs, sub)
		}
	}
	return subs
}

func (d *drawing) write(text *strings.Builder, f *folder, depth int) {
	for _, l := range f.lines {
		text.WriteString(d.render(l, depth))
		if sub := d.folders[l.rel]; l.rel != "" && sub != nil && sub.isOpen {
			d.write(text, sub, depth+1)
		}
	}
}
