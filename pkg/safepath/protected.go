package safepath

// A Protection limits what may be done with a path inside a root. A higher one
// allows less.
type Protection int

// The protections.
const (
	Unprotected Protection = iota
	// RunLater paths are read but not written: another program obeys them.
	RunLater
	// Secret paths are neither read nor written.
	Secret
)

// A file or folder is built under such a name, and then renamed.
const stagedPrefix, stagedSuffix = ".mcpkit-", ".tmp"

// Each glob below matches the end of a path, in any letter case, and covers
// all that is inside a matching folder.

var secretGlobs = []string{
	".env", ".env.*", "*.env", ".envrc", ".dev.vars",
	"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*",
	"*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.tfstate", "*.tfstate.backup",
	".ssh", ".aws", ".azure", ".gnupg", ".kube", ".password-store",
	".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".git-credentials", ".vault-token", ".htpasswd",
	".bash_history", ".zsh_history",
	".docker/config.json", ".config/gcloud", ".config/gh/hosts.yml", ".cargo/credentials.toml", ".gem/credentials",
	".local/share/keyrings", "Library/Keychains", ".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
	// A remote's URL or an extra header may hold a token.
	".git/config", ".git/**/config.worktree", ".git/modules/**/config", ".git/worktrees/**/modules/**/config",
	// These hosts' user configs hold other servers' keys.
	"claude_desktop_config.json", ".claude.json",
	// What is being written has yet to get the name that protects it.
	stagedPrefix + "*" + stagedSuffix,
}

// notSecretGlobs are names that look like secrets and are meant to be shared.
var notSecretGlobs = []string{
	".env*.example", ".env*.sample", ".env*.template", ".env*.dist", ".env.defaults",
	"*example.env", "*sample.env", "*template.env", "id_*.pub",
}

var runLaterGlobs = []string{
	// All of .git: beside hooks and config, its other files can redirect git to a config elsewhere.
	".git", ".gitconfig", ".config/git", ".husky", ".githooks", ".hg/hgrc",
	".mcp.json", "mcp_config.json", ".cursor/mcp.json", ".cursor/hooks.json", "User/mcp.json",
	".vscode/mcp.json", ".vscode/tasks.json", ".vscode/settings.json",
	".zed/settings.json", "zed/settings.json", ".codex/config.toml", ".gemini/settings.json",
	".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", "Claude Extensions",
	".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases",
	".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".cshrc", ".tcshrc", ".kshrc", ".xprofile", ".xinitrc",
	".config/fish", "PowerShell/*profile.ps1", "WindowsPowerShell/*profile.ps1",
	".config/autostart", ".config/systemd", "Library/LaunchAgents", "Start Menu/Programs/Startup",
}

// notRunLaterGlobs are the files in .git that people edit and nothing runs.
var notRunLaterGlobs = []string{".git/info/exclude", ".git/index.lock", ".git/description", ".git/COMMIT_EDITMSG"}
