package main

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/edit"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/journal"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/search"
)

// One replacement holds the new text of all its files in memory.
const maxReplacedFiles, maxReplacedBytes = 10_000, 256 << 20

type replaceArgs struct {
	Path           string `json:"path" desc:"A folder or file"`
	Pattern        string `json:"pattern" min:"1" max:"65536" desc:"Text to replace"`
	Replacement    string `json:"replacement" desc:"With regex, $1 is a group"`
	Regex          bool   `json:"regex,omitempty" desc:"pattern is RE2"`
	Glob           string `json:"glob,omitempty" desc:"Only such files, as *.{go,md} or src/**"`
	DryRun         bool   `json:"dryRun,omitempty" desc:"Only show the diff"`
	IncludeIgnored bool   `json:"include_ignored,omitempty" desc:"Also git-ignored paths"`
	Permanent      bool   `json:"permanent,omitempty" desc:"Only if too large to undo"`
}

func (s *server) replaceInFiles() common.Tool {
	const name = "replace_in_files"
	return common.NewTool(common.Spec{
		Name:        name,
		Description: "Replace every match in many files, as one change.",
		Returns:     "A unified diff, the counts with the change's id, then what was skipped.",
		Effect:      common.Destroys,
		Timeout:     changeTime,
	}, func(ctx context.Context, args replaceArgs) (common.Result, error) {
		common.Audit(ctx, args.Path)
		query, err := search.CompileLoose(args.Pattern, args.Regex)
		if err != nil {
			return common.Result{}, err
		}
		r := replacement{dryRun: args.DryRun, diffs: diffPage{room: walkBudget(ctx) - 2*closingBytes}, seen: map[[2]int64][]fs.FileInfo{}}
		if r.substitution, err = edit.NewSubstitution(args.Pattern, args.Replacement, args.Regex); err != nil {
			return common.Result{}, err
		}
		var searched search.Outcome
		id, err := s.change(ctx, name, args.Permanent && !args.DryRun, func(guard *safepath.Guard, c *journal.Change) error {
			start, err := guard.Resolve(args.Path, safepath.Read)
			if err != nil {
				return err
			}
			searched, err = s.eachHit(ctx, start, args.Glob, args.IncludeIgnored, query, func(hit search.Hit) (bool, error) {
				err := r.addFile(start.Guard(), c, hit)
				return r.overLimit() == nil, err
			})
			return cmp.Or(err, r.overLimit())
		})
		if err != nil {
			return common.Result{}, err
		}
		outcome, counts := common.NewPage(common.Budget(ctx)), fmt.Sprintf("%s in %s", english.Count(r.count, "replacement"), english.Count(r.files, "file"))
		switch {
		case r.files == 0:
			outcome.Add("Nothing was replaced" + whyNone(searched, args.Glob, args.Pattern, args.Regex))
		case args.DryRun:
			outcome.Add("Dry run: would make " + counts)
		default:
			outcome.Add("Made " + counts + id)
		}
		noteSkipped(outcome, searched.Skipped)
		return r.diffs.result(outcome.Result().Text), nil
	})
}

type replacement struct {
	substitution        *edit.Substitution
	dryRun              bool
	diffs               diffPage
	files, count, bytes int
	// seen has the files that are replaced, by their [likeness].
	seen map[[2]int64][]fs.FileInfo
}

func (r *replacement) addFile(guard *safepath.Guard, c *journal.Change, hit search.Hit) error {
	p, err := guard.Resolve(hit.Path, safepath.Read)
	if err != nil || r.isSeen(p) {
		return err
	}
	file, err := openForEdit(p, "")
	if err != nil {
		return err
	}
	count, err := file.Substitute(r.substitution)
	if err != nil {
		return fmt.Errorf("%s: %w", p.Real, err)
	} else if !file.Changed() {
		return nil
	}
	if file.path, err = p.ForWriting(); err == nil {
		err = file.save(c, r.dryRun)
	}
	if err == nil {
		r.files, r.count, r.bytes = r.files+1, r.count+count, r.bytes+len(file.Text)
		r.seen[likeness(p.Info)] = append(r.seen[likeness(p.Info)], p.Info)
		r.diffs.add(file)
	}
	return err
}

func likeness(info fs.FileInfo) [2]int64 { return [2]int64{info.Size(), info.ModTime().UnixNano()} }

// isSeen reports whether the file was replaced under another name, as a hard link.
func (r *replacement) isSeen(p safepath.Path) bool {
	return p.Info != nil && slices.ContainsFunc(r.seen[likeness(p.Info)], func(other fs.FileInfo) bool { return os.SameFile(other, p.Info) })
}

func (r *replacement) overLimit() error {
	if r.files <= maxReplacedFiles && r.bytes <= maxReplacedBytes {
		return nil
	}
	return fault.TooLarge.Errorf("nothing was replaced: the files are over %d or over %s", maxReplacedFiles, common.Size(maxReplacedBytes)).
		Hint("Narrow path or glob")
}
