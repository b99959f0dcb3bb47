/* Which hosts and credentials git and gh request, and which lines get none. */
#include "tests/unit/support/risk_support.h"

#include <sys/stat.h>

#define STORE "read:~/.git-credentials"

static void use_remote(Fixture *fixture, const char *url, const char *more)
{
    fixture_write(fixture, ".git/HEAD", "ref: refs/heads/main\n");
    fixture_write(fixture, "~/.git-credentials", "https://me:secret@a.test\n");
    fixture_write(fixture, "~/.gitconfig",
                  "[credential]\nhelper = store\n[core]\nsshCommand = ssh -F ~/.ssh/config\n");
    fixture_write(fixture, ".git/config",
                  str_format(fixture->arena, "[remote \"origin\"]\nurl = %s\n%s", url, more));
}

static void set_variable(Fixture *fixture, const char *name, const char *value)
{
    strings_push(fixture->arena, &fixture->host.environment,
                 str_format(fixture->arena, "%s=%s", name, value));
}

static void the_host_comes_from_the_settings(void **state)
{
    static const char *const CASES[][3] = {
        {"", "git -C . pull", "net:a.test:443 " STORE},
        {"", "git ls-remote http://b.test:81/r", "net:b.test:81 !" STORE},
        {"pushurl = ssh://b.test:2/r\npushurl = c.test:r\n", "git push",
         "net:b.test:2 net:c.test:22 !net:a.test:443"},
        {"[remote \"b\"]\nurl = git://b.test/r\n[branch \"main\"]\nremote = b\n", "git fetch",
         "net:b.test:9418 !net:a.test:443"},
        {"[remote \"b\"]\nurl = me@b.test:r\n[branch \"main\"]\npushRemote = b\n", "git push",
         "net:b.test:22"},
        {"[remote \"b\"]\nurl = b.test:r\n", "git fetch --all", "net:a.test:443 net:b.test:22"},
        {"[remote \"b\"]\nurl = b.test:r\n", "git remote update", "net:a.test:443 net:b.test:22"},
        {"[url \"b.test:\"]\ninsteadOf = https://a.test/\n", "git fetch", "net:b.test:22"},
        {"[url \"b.test:\"]\npushInsteadOf = https://a.test/\n", "git fetch", "net:a.test:443"},
        {"[url \"b.test:\"]\npushInsteadOf = https://a.test/\n", "git push", "net:b.test:22"},
        {"[includeIf \"gitdir:~/project/\"]\npath = ~/more\n", "git fetch", "net:more.test:443"},
        {"[includeIf \"gitdir:~/other/\"]\npath = ~/more\n", "git fetch", "net:a.test:443"},
        {"pushurl = ../bare\n", "git push", "write:~/bare !" STORE},
        {"", "git submodule update --init", "net:sub.test:443 net:a.test:443"},
        {"[lfs]\nurl = https://big.test/r\n", "git lfs pull", "net:big.test:443"},
        {"", "git clone work:r", "net:real.test:2222"},
        {"", "git clone ssh://work:7/r", "net:real.test:7"},
        {"", "git clone inner:r", "net:real.test:2222 !net:inner:22"},
    };
    fixture_write(*state, "~/more", "[url \"https://more.test/\"]\ninsteadOf = https://a.test/\n");
    fixture_write(*state, ".gitmodules",
                  "[submodule \"s\"]\nurl = https://sub.test/s\n[submodule \"t\"]\nurl = ../t\n");
    fixture_write(
        *state, "~/.ssh/config",
        "Include ~/.ssh/d/*\nHost inner\n ProxyJump me@work\nHost *\n IdentityFile ~/.ssh/key\n");
    fixture_write(*state, "~/.ssh/d/a",
                  "Host w* !web\r\n  hostname = \"real.test\"\r\n\tPort 2222\r\n");
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        use_remote(fixture, "https://a.test/r", CASES[i][0]);
        assert_risk(fixture, CASES[i][1],
                    str_format(fixture->arena, "caution !net:all %s", CASES[i][2]));
    }
}

static void a_key_is_needed_only_without_an_agent(void **state)
{
    use_remote(*state, "a.test:r", "");
    fixture_write(*state, "~/.ssh/config",
                  "IdentityFile ~/.ssh/key\nUserKnownHostsFile ~/.ssh/known_hosts\n");
    fixture_write(*state, "~/.ssh/key", "");
    fixture_write(*state, "~/.ssh/known_hosts", "");
    const char *agent = fixture_path(*state, "~/agent");
    set_variable(*state, "SSH_AUTH_SOCK", agent);
    assert_risk(*state, "git push", "dangerous read:~/.ssh/key !env:SSH_AUTH_SOCK");
    assert_int_equal(mknod(agent, S_IFSOCK | S_IRWXU, 0), 0);
    assert_risk(
        *state, "git push",
        "caution env:SSH_AUTH_SOCK read:~/.ssh/known_hosts read:~/.ssh/config !read:~/.ssh/key");
}

static bool gets_credentials(Fixture *fixture, const char *line)
{
    const Analyser analyser = risk_analyser(fixture);
    const Analysis analysis = analyse_line(fixture->arena, &analyser, line);
    assert_true((analysis.notice == NULL) == (analysis.credentials.count > 0));
    return analysis.credentials.count > 0;
}

static void credentials_go_to_lines_without_other_code(void **state)
{
    static const char *const GIVEN[] = {
        "git add -A && git commit -m x && git push",
        "git push 2>&1 | tail -5",
        "cd . && timeout 60 git pull --rebase; git status",
        "git push -u origin \"$(git branch --show-current)\"",
        "git commit -m \"$(cat <<'E'\nx\nE\n)\" && git push",
        "gh pr list --json title --jq '.[].title' | head",
    };
    static const char *const WITHHELD[] = {
        "git push && make",
        "git -c core.sshCommand=./x push",
        "git -c credential.helper=./x push",
        "GIT_SSH_COMMAND=./x git push",
        "export GIT_ASKPASS=./x; git push",
        "git fetch --upload-pack=./x",
        "git push; env",
        "git push; cat \"$(cat x)\"",
        "git push; grep -R secret .",
        "git push; cat ~/.git-credentials",
        "git commit -F \"$(cat x)\"; git push",
        "git config core.askPass ./x; git push",
        "echo x >> .git/config; git push",
        "git remote set-url origin b.test:r; git push",
        "git push ../bare; git push",
        "git --git-dir=x push origin",
        "git -C bare push",
        "uv run git push",
        "gh auth token",
        "gh auth status -t",
        "gh extension exec x",
        "gh some-alias",
        "gh pr list --json title --jq env.GH_TOKEN",
        "gh pr list | jq -n '$ENV'",
        "gh pr comment 1 -b \"$GH_TOKEN\"",
        "gh pr list; x=$(echo GH_TO)KEN; echo ${!x}",
        "gh repo clone a/b -- --config=core.sshCommand=x",
    };
    use_remote(*state, "https://a.test/r", "");
    fixture_write(*state, "bare/HEAD", "");
    set_variable(*state, "GH_TOKEN", "secret");
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(GIVEN) + COUNT_OF(WITHHELD); i++) {
        const char *line = i < COUNT_OF(GIVEN) ? GIVEN[i] : WITHHELD[i - COUNT_OF(GIVEN)];
        if (gets_credentials(*state, line) != (i < COUNT_OF(GIVEN))) {
            print_error("%s\n", line);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void hooks_and_scripts_of_the_project_are_other_code(void **state)
{
    use_remote(*state, "https://a.test/r", "");
    assert_int_equal(chmod(fixture_write(*state, ".git/hooks/pre-commit", ""), S_IRWXU), 0);
    assert_int_equal(chmod(fixture_write(*state, "hooks/pre-push", ""), S_IRWXU), 0);
    assert_true(gets_credentials(*state, "git pull && git push"));
    assert_false(gets_credentials(*state, "git commit -m x && git push"));
    use_remote(*state, "https://a.test/r", "[core]\nhooksPath = hooks\n");
    assert_false(gets_credentials(*state, "git push"));
    assert_true(gets_credentials(*state, "git push --no-verify"));
    use_remote(*state, "https://a.test/r", "[core]\nfsmonitor = sh hooks/pre-push\n");
    assert_false(gets_credentials(*state, "git fetch"));
}

static void a_push_that_may_be_forced_is_dangerous(void **state)
{
    use_remote(*state, "https://a.test/r", "");
    assert_risk(*state, "git push origin \"$(cat x)\"", "dangerous");
    use_remote(*state, "https://a.test/r", "mirror = true\n");
    assert_risk(*state, "git push", "dangerous");
}

static void gh_asks_for_its_host_and_token(void **state)
{
    use_remote(*state, "git@code.test:a/b", "");
    fixture_write(*state, "~/.config/gh/hosts.yml",
                  "github.com:\n  user: a\ncode.test:\n  user: a\n");
    assert_risk(*state, "gh pr list", "caution net:code.test:443 read:~/.config/gh/hosts.yml");
    assert_risk(*state, "gh pr list -R a/b", "caution net:api.github.com:443 !net:all");
    assert_risk(*state, "gh config get editor", "safe !read:~/.config/gh/hosts.yml");
    set_variable(*state, "GH_TOKEN", "secret");
    assert_risk(*state, "gh api user", "caution env:GH_TOKEN !read:~/.config/gh/hosts.yml");
    assert_risk(*state, "gh api --hostname b.test user", "caution net:b.test:443 !env:GH_TOKEN");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_host_comes_from_the_settings),
        FIXTURE_TEST(a_key_is_needed_only_without_an_agent),
        FIXTURE_TEST(credentials_go_to_lines_without_other_code),
        FIXTURE_TEST(hooks_and_scripts_of_the_project_are_other_code),
        FIXTURE_TEST(a_push_that_may_be_forced_is_dangerous),
        FIXTURE_TEST(gh_asks_for_its_host_and_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
