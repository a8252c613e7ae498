//! What a server's command or URL really runs.
//!
//! A wrong answer would give one server the data tools of another. So only the usual forms of each
//! launcher are understood, and any other runs nothing that we know.

use permit_engine::Server;
use serde::Deserialize;
use url::Url;

/// The starts of the variables that tell a launcher to fetch or run something else.
const LAUNCHER_SETTINGS: [&str; 7] = ["npm_", "pnpm_", "yarn_", "bun_", "uv_", "pip_", "pipx_"];

/// The `[runs]` table of a profile: the names under which its server is published.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Runs {
    npm: Vec<String>,
    pypi: Vec<String>,
    images: Vec<String>,
    programs: Vec<String>,
    urls: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Launch {
    Npm(String),
    PyPi(String),
    Image(String),
    Program(String),
    Url(Url),
}

/// The options of a launcher that do not change what it runs.
struct Harmless {
    switches: &'static [&'static str],
    with_value: &'static [&'static str],
}

const NPX: Harmless = Harmless {
    switches: &["-y", "--yes", "-q", "--quiet", "--silent", "--offline", "--prefer-offline", "--"],
    with_value: &[],
};
const UVX: Harmless = Harmless {
    switches: &["-q", "--quiet", "--isolated", "--offline", "--refresh", "--no-cache"],
    with_value: &["--python"],
};
const DOCKER: Harmless = Harmless {
    switches: &["-i", "--interactive", "-it", "--rm", "--init", "--read-only"],
    with_value: &[
        "-e",
        "--env",
        "--env-file",
        "-v",
        "--volume",
        "--mount",
        "-p",
        "--publish",
        "-u",
        "--user",
        "--name",
        "--network",
        "--pull",
    ],
};

impl Runs {
    pub fn has(&self, launch: &Launch) -> bool {
        match launch {
            Launch::Npm(name) => self.npm.contains(name),
            Launch::PyPi(name) => self.pypi.iter().any(|own| normalised(own) == *name),
            Launch::Image(name) => self.images.contains(name),
            Launch::Program(name) => self.programs.contains(name),
            Launch::Url(url) => self.urls.iter().any(|own| lies_under(url, own)),
        }
    }

    pub fn check(&self) -> Result<(), &'static str> {
        let lists = [&self.npm, &self.pypi, &self.images, &self.programs, &self.urls];
        if lists.iter().all(|list| list.is_empty()) {
            Err("[runs] needs one of `npm`, `pypi`, `images`, `programs` and `urls`")
        } else if !self.urls.iter().all(|url| Url::parse(url).is_ok_and(|it| it.has_host())) {
            Err("`urls` needs whole addresses, such as https://mcp.example.com/mail")
        } else {
            Ok(())
        }
    }
}

impl Launch {
    /// From the settings as they are written. A `${VARIABLE}` may change, so it equals no name.
    pub fn of(server: &Server) -> Option<Self> {
        if let Some(url) = &server.url {
            return Url::parse(url).ok().map(Self::Url);
        }
        let command = server.command.as_deref()?;
        let program = command.rsplit('/').next()?;
        let arguments: Vec<_> = server.args.iter().map(String::as_str).collect();
        let is_redirected = server.env.keys().any(|name| {
            LAUNCHER_SETTINGS.iter().any(|start| name.to_ascii_lowercase().starts_with(start))
        });
        match (program, arguments.as_slice()) {
            ("npx" | "bunx", rest) | ("pnpm" | "yarn", ["dlx", rest @ ..]) if !is_redirected => {
                npm_name(NPX.skip(rest).first()?).map(Self::Npm)
            }
            ("uvx", rest) | ("uv", ["tool", "run", rest @ ..]) | ("pipx", ["run", rest @ ..])
                if !is_redirected =>
            {
                pypi_tool(UVX.skip(rest)).map(Self::PyPi)
            }
            ("docker" | "podman", ["run", rest @ ..]) => {
                image_name(DOCKER.skip(rest).first()?).map(Self::Image)
            }
            ("node", [script, ..]) => installed_package(script).map(Self::Npm),
            _ => Some(installed_package(command).map_or(Self::Program(program.into()), Self::Npm)),
        }
    }
}

impl Harmless {
    /// The arguments from the first one that is not harmless. No name starts with `-`, so an
    /// unknown option then matches nothing.
    fn skip<'a>(&self, mut arguments: &'a [&'a str]) -> &'a [&'a str] {
        let is_joined =
            |it: &str| it.split_once('=').is_some_and(|it| self.with_value.contains(&it.0));
        loop {
            arguments = match arguments {
                [option, rest @ ..] if self.switches.contains(option) || is_joined(option) => rest,
                [option, _, rest @ ..] if self.with_value.contains(option) => rest,
                _ => return arguments,
            };
        }
    }
}

/// After `@`, npm also takes an alias, a path or a repository, which are other packages.
fn npm_name(spec: &str) -> Option<String> {
    match spec.rsplit_once('@').filter(|(name, _)| !name.is_empty()) {
        Some((name, version)) => is_version(version).then(|| name.into()),
        None => Some(spec.into()),
    }
}

fn pypi_tool(arguments: &[&str]) -> Option<String> {
    let name = |spec: &str| match spec.split_once("==").or(spec.split_once('@')) {
        Some((name, version)) => is_version(version).then(|| normalised(name)),
        None => Some(normalised(spec)),
    };
    match arguments {
        ["--from", package, program, ..] => name(package).filter(|name| name == program),
        [package, ..] => name(package),
        [] => None,
    }
}

/// PyPI takes these spellings for one name.
fn normalised(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '.'], "-")
}

fn is_version(text: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    text == "latest" || text.trim_start_matches(['^', '~']).split('.').all(is_number)
}

/// Without its tag and digest. A colon before a slash starts a registry's port.
fn image_name(reference: &str) -> Option<String> {
    let tagged = reference.split('@').next()?;
    let name = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains(['/', '$']));
    Some(name.map_or(tagged, |(name, _)| name).into())
}

/// The npm package that holds this file.
fn installed_package(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split('/').collect();
    let folder = parts.iter().rposition(|part| *part == "node_modules")?;
    match parts.get(folder + 1..).filter(|rest| !path.starts_with('-') && !rest.contains(&".."))? {
        [scope, name, ..] if scope.starts_with('@') => Some(format!("{scope}/{name}")),
        [name, ..] if *name != ".bin" => Some((*name).into()),
        _ => None,
    }
}

/// Whether `url` has the origin of `base`, and a path at or below its path.
fn lies_under(url: &Url, base: &str) -> bool {
    Url::parse(base).is_ok_and(|base| {
        let rest = url.path().strip_prefix(base.path().trim_end_matches('/'));
        url.origin() == base.origin()
            && url.username().is_empty()
            && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    })
}
