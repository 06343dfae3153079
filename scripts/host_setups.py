"""How to point each host at a scripted model, with its own permissions wide open so that only our hook says no."""

import shutil


class Host:
    # The tool that runs a command, and its argument.
    shell = ("bash", "command")

    @property
    def agent(self):
        """Its name in the ledger."""
        return self.name

    @property
    def connect(self):
        return [self.agent]

    def shell_call(self, command):
        tool, argument = self.shell
        return tool, {argument: command}

    def set_up(self, trial, url, prompt):
        """Writes its settings, and returns the arguments for one session."""
        raise NotImplementedError

    def after_connect(self, trial):
        pass


class Claude(Host):
    name = "claude"
    program = "@anthropic-ai/claude-code-linux-*/claude"
    shell = ("Bash", "command")

    def set_up(self, trial, url, prompt):
        trial.env["ANTHROPIC_BASE_URL"] = url
        trial.env["ANTHROPIC_AUTH_TOKEN"] = "none"
        trial.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        trust = {str(trial.project): {"hasTrustDialogAccepted": True}}
        trial.write(trial.home / ".claude.json", {"hasCompletedOnboarding": True, "projects": trust})
        return ["-p", prompt, "--model", "claude-sonnet-4-6", "--permission-mode", "default", "--allowedTools", "Bash"]


class Codex(Host):
    name = "codex"
    program = "@openai/codex-linux-*/vendor/*/bin/codex"
    shell = ("exec_command", "cmd")

    def set_up(self, trial, url, prompt):
        settings = [
            'model = "gpt-5.5"',
            'model_provider = "scripted"',
            f'model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1", wire_api = "responses" }}',
            "features = { plugins = false, apps = false }",
        ]
        trial.write(trial.home / ".codex/config.toml", "\n".join(settings) + "\n")
        return ["exec", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", prompt]

    def after_connect(self, trial):
        # The flag above stands in for the owner's trust, which `doctor` looks for in this file.
        key = f"{trial.home}/.codex/hooks.json:pre_tool_use:0:0"
        with (trial.home / ".codex/config.toml").open("a") as config:
            config.write(f'\n[hooks.state."{key}"]\ntrusted_hash = "by flag"\n')
            config.write(f'\n[projects."{trial.project}"]\ntrust_level = "trusted"\n')


class Gemini(Host):
    name = "gemini"
    program = "@google/gemini-cli/bundle/gemini.js"
    shell = ("run_shell_command", "command")

    def set_up(self, trial, url, prompt):
        trial.env["GOOGLE_GEMINI_BASE_URL"] = url
        trial.env["GEMINI_API_KEY"] = "none"
        settings = """{
  // `connect` must keep this comment, and Gemini must still read the file.
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "privacy": { "usageStatisticsEnabled": false }
}
"""
        trial.write(trial.home / ".gemini/settings.json", settings)
        trial.write(trial.home / ".gemini/trustedFolders.json", {str(trial.project): "TRUST_FOLDER"})
        return ["--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt", prompt]


class OpenCode(Host):
    name = "opencode"
    agent = "opencode"
    program = "opencode-linux-*/bin/opencode"
    flags = []

    def set_up(self, trial, url, prompt):
        for feature in ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]:
            trial.env[f"OPENCODE_DISABLE_{feature}"] = "true"
        trial.env["npm_config_offline"] = "true"
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "none"},
            "models": {"any": {}},
        }
        settings = {"model": "scripted/any", "provider": {"scripted": provider}, "permission": {"*": "allow"}}
        trial.write(trial.home / ".config/opencode/opencode.json", settings)
        return ["run", prompt, *self.flags]


class OpenCode2(OpenCode):
    name = "opencode2"
    program = "@opencode/cli-linux-*/bin/opencode"
    shell = ("shell", "command")
    flags = ["--standalone"]


class Copilot(Host):
    name = "copilot"
    agent = "copilot"
    program = "@github/copilot-linux-*/copilot"

    def shell_call(self, command):
        return "bash", {"command": command, "description": "A step of the job"}

    def set_up(self, trial, url, prompt):
        trial.env["COPILOT_OFFLINE"] = "true"
        trial.env["COPILOT_AUTO_UPDATE"] = "false"
        trial.env["COPILOT_PROVIDER_BASE_URL"] = f"{url}/v1"
        trial.env["COPILOT_MODEL"] = "claude-sonnet-4.6"
        trial.write(trial.home / ".copilot/config.json", {"trustedFolders": [str(trial.project)]})
        return ["--prompt", prompt, "--allow-all-tools"]


class CopilotAsClaude(Copilot):
    """Only Claude Code is connected, in a file that Copilot reads too."""

    name = "copilot-as-claude"
    connect = ["claude"]

    def after_connect(self, trial):
        folder = trial.project / ".claude"
        shutil.move(folder / "settings.local.json", folder / "settings.json")


class CopilotTwice(CopilotAsClaude):
    name = "copilot-twice"
    connect = ["copilot", "claude"]


HOSTS = [Claude(), Codex(), Gemini(), OpenCode(), OpenCode2(), Copilot(), CopilotAsClaude(), CopilotTwice()]
