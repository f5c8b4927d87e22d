package preset

import "github.com/mcpkit/mcpkit/servers/shell/internal/flags"

// commands lists the flags of GNU's and BSD's programs together; each refuses
// the other's. Left out are all that write, run a program, read file names from
// a file, or follow links without a screen.
var commands = map[string]*command{
	"ls": {namesOnly: true, Grammar: flags.Grammar{
		Switches: `-1 -@ -A -a -B -b -C -c -d -e -F -f -G -g -H -h -i -k -l -m -N -n -O -o -p -Q -q -R -r -S -s -t -U -u -v -X -x -Z
			--all --almost-all --author --directory --escape --full-time --group-directories-first --human-readable --ignore-backups
			--inode --literal --no-group --numeric-uid-gid --quote-name --recursive --reverse --si --size`,
		Values:   "--block-size --format --hide --ignore --indicator-style --quoting-style --sort --time --time-style --width",
		Optional: "--classify --color",
		Disputed: "-I -w",
	}},
	"cat": {Grammar: flags.Grammar{
		Switches: "-A -b -E -e -n -s -T -t -u -v --number --number-nonblank --show-all --show-ends --show-nonprinting --show-tabs --squeeze-blank",
	}},
	"head": {Grammar: flags.Grammar{
		Switches: "-q -v -z --quiet --silent --verbose --zero-terminated", Values: "-c -n --bytes --lines", Number: "-n",
	}},
	"tail": {Grammar: flags.Grammar{
		Switches: "-f -q -r -v -z --quiet --silent --verbose --zero-terminated", Values: "-c -n --bytes --lines", Number: "-n",
	}},
	"wc": {Grammar: flags.Grammar{Switches: "-c -L -l -m -w --bytes --chars --lines --max-line-length --words"}},
	"grep": {text: 1, textFlags: "-e -f --regexp --file", screen: screenGrep, Grammar: flags.Grammar{
		Switches: `-a -b -c -E -F -G -H -h -I -i -L -l -n -o -P -q -R -r -s -T -U -v -w -x -Z -z
			--basic-regexp --byte-offset --count --dereference-recursive --extended-regexp --files-with-matches --files-without-match
			--fixed-strings --ignore-case --initial-tab --invert-match --line-buffered --line-number --line-regexp --no-filename
			--no-group-separator --no-ignore-case --no-messages --null --null-data --only-matching --perl-regexp --quiet --recursive
			--silent --text --version --with-filename --word-regexp`,
		Values: `-A -B -C -e -m --after-context --before-context --binary-files --context --exclude --exclude-dir --group-separator
			--include --label --max-count --regexp`,
		Paths: "-f --file", Optional: "--color --colour", Number: "--context",
	}},
	"rg": {text: 1, textFlags: "-e -f --regexp --file --files --type-list", screen: screenRipgrep, Grammar: flags.Grammar{
		Switches: ripgrepWalkSwitches + ` -0 -a -b -c -F -H -I -i -l -N -n -o -P -p -q -S -s -U -v -w -x
			--binary --byte-offset --case-sensitive --column --count --count-matches --crlf --files --files-with-matches --files-without-match
			--fixed-strings --heading --ignore-case --include-zero --invert-match --json --line-buffered --line-number --line-regexp
			--max-columns-preview --multiline --multiline-dotall --no-config --no-filename --no-heading --no-line-number --no-messages
			--null --only-matching --passthru --pcre2 --pretty --quiet --smart-case --stats --text --trim --type-list --version
			--vimgrep --with-filename --word-regexp`,
		Values: ripgrepWalkValues + ` -A -B -C -E -e -j -M -m -r --after-context --before-context --color --context --context-separator
			--encoding --engine --max-columns --max-count --regexp --replace --sort --sortr --threads`,
		Paths: "-f --file",
	}},
	"find": {namesOnly: true, inOrder: true, instead: "To act on the files, pipe them to xargs", Grammar: flags.Grammar{
		Switches: `-E -H -P -a -and -daystart -depth -empty -executable -false -ls -mount -nogroup -not -nouser -o -or
			-print -print0 -prune -quit -readable -true -writable -xdev`,
		Values: `-amin -atime -cmin -ctime -gid -group -ilname -iname -inum -ipath -iregex -iwholename -links -lname -maxdepth -mindepth
			-mmin -mtime -name -newerat -newerct -newermt -path -perm -printf -regex -regextype -size -type -uid -user -wholename`,
		Paths: "-anewer -cnewer -newer -samefile", Spaced: true,
	}},
	"sort": {Grammar: flags.Grammar{
		Switches: `-b -C -c -d -f -g -h -i -M -m -n -R -r -s -u -V -z --dictionary-order --general-numeric-sort --human-numeric-sort
			--ignore-case --ignore-leading-blanks --merge --month-sort --numeric-sort --random-sort --reverse --stable --unique
			--version-sort --zero-terminated`,
		Values: "-k -t --field-separator --key --sort",
	}},
	"uniq": {vet: oneInput, Grammar: flags.Grammar{
		Switches: "-c -D -d -i -u -z --count --ignore-case --repeated --unique --zero-terminated",
		Values:   "-f -s -w --check-chars --skip-chars --skip-fields",
	}},
	"cut": {Grammar: flags.Grammar{
		Switches: "-n -s -w -z --complement --only-delimited --zero-terminated",
		Values:   "-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter",
	}},
	"diff": {screen: screenDiff, Grammar: flags.Grammar{
		Switches: `-a -B -b -c -d -E -i -N -p -q -r -s -T -t -u -w -y -Z --brief --expand-tabs --ignore-all-space --ignore-blank-lines
			--ignore-case --ignore-space-change --ignore-trailing-space --minimal --new-file --normal --recursive
			--report-identical-files --show-c-function --side-by-side --strip-trailing-cr --suppress-common-lines --text`,
		Values:   "-C -I -U -W -x --exclude --ignore-matching-lines --label --width",
		Optional: "--color --context --unified",
	}},
	"stat": {namesOnly: true, Grammar: flags.Grammar{
		Switches: "-F -L -l -n -q -r -s -x --dereference --terse", Values: "-c --format --printf", Disputed: "-f -t",
	}},
	"du": {namesOnly: true, Grammar: flags.Grammar{
		Switches: `-0 -A -a -b -c -g -H -h -k -l -m -P -S -s -x --all --apparent-size --bytes --human-readable --inodes
			--one-file-system --separate-dirs --si --summarize --total`,
		Values: "-B -d -I -t --block-size --exclude --max-depth --threshold", Optional: "--time",
	}},
	"file": {Grammar: flags.Grammar{
		Switches: "-b -h -I -i -k -L -N --brief --dereference --extension --keep-going --mime --mime-encoding --mime-type --no-dereference",
	}},
	"jq": {text: 1, inOrder: true, vet: noModules, Grammar: flags.Grammar{
		Switches: `-a -C -c -e -j -M -n -R -r -S -s --args --ascii-output --compact-output --exit-status --join-output --jsonargs
			--monochrome-output --null-input --raw-input --raw-output --seq --slurp --sort-keys --stream --tab --version`,
		Values: "--indent", Pairs: "--arg --argjson", PathPairs: "--rawfile --slurpfile", Spaced: true,
	}},
	"date": {text: allText, vet: onlyFormat, Grammar: flags.Grammar{
		Switches: "-j -R -u --rfc-email --universal --utc", Values: "-d -v --date --rfc-3339", Paths: "-r --reference", Optional: "-I --iso-8601",
	}},
	"sed": {text: 1, textFlags: "-e --expression", vet: onlyPrints, Grammar: flags.Grammar{
		Switches: "-E -n -r --quiet --regexp-extended --silent", Values: "-e --expression",
	}},
	"tree": {namesOnly: true, inOrder: true, Grammar: flags.Grammar{
		Switches: "-a -C -D -d -F -f -h -i -J -n -p -r -s -t -v --dirsfirst --du --gitignore --matchdirs --noreport --prune",
		Values:   "-I -L -P --charset --filelimit", Spaced: true,
	}},
	"test": {namesOnly: true, inOrder: true, Grammar: flags.Grammar{
		Switches: "-a -d -e -ef -eq -f -ge -gt -h -L -le -lt -n -ne -nt -o -ot -p -r -S -s -w -x -z",
	}},

	"nl":        {Grammar: flags.Grammar{Values: "-b -i -n -s -v -w"}},
	"tac":       {},
	"comm":      {Grammar: flags.Grammar{Switches: "-1 -2 -3 -i"}},
	"cmp":       {Grammar: flags.Grammar{Switches: "-b -l -s --quiet --silent", Values: "-n"}},
	"paste":     {Grammar: flags.Grammar{Switches: "-s", Values: "-d"}},
	"column":    {Grammar: flags.Grammar{Switches: "-t -x", Values: "-c -s"}},
	"od":        {Grammar: flags.Grammar{Switches: "-a -b -c -d -o -v -x", Values: "-A -j -N -t"}},
	"readlink":  {namesOnly: true, Grammar: flags.Grammar{Switches: "-e -f -m -n"}},
	"realpath":  {namesOnly: true, Grammar: flags.Grammar{Switches: "-e -m -q", Paths: "--relative-to"}},
	"hexdump":   {Grammar: flags.Grammar{Switches: "-b -C -c -d -o -v -x", Values: "-n -s"}},
	"xxd":       {vet: oneInput, Grammar: flags.Grammar{Switches: "-b -p -u", Values: "-c -g -l -s"}},
	"rev":       {},
	"sha1sum":   {},
	"md5sum":    {},
	"sha256sum": {},
	"shasum":    {Grammar: flags.Grammar{Values: "-a"}},

	"basename": {verbatim: true},
	"dirname":  {verbatim: true},
	"printf":   {verbatim: true},
	"seq":      {verbatim: true},
	"sleep":    {verbatim: true},
	"uname":    {verbatim: true},
	"whoami":   {verbatim: true},
	"tr":       {verbatim: true},
}

// These flags of rg decide which files it opens.
const (
	ripgrepWalkSwitches = `-. -L -u --follow --glob-case-insensitive --hidden --no-ignore --no-ignore-dot --no-ignore-parent
		--no-ignore-vcs --no-require-git --one-file-system --unrestricted`
	ripgrepWalkValues = "-d -g -T -t --glob --iglob --max-depth --max-filesize --maxdepth --type --type-add --type-not"
)
