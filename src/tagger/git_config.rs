//! Git's settings as git itself lists them, and the URLs that they give a remote.
//!
//! Nothing here reads a config file. Git has already merged the system's, the user's and the repository's, with
//! their includes.

/// Every setting, in the order in which git read them.
#[derive(Debug, Clone, Default)]
pub struct GitConfig {
    settings: Vec<(String, String)>,
}

impl GitConfig {
    /// Reads the output of `git config --list -z`. There, the first and last part of each key are in lower case.
    pub fn from_listing(listing: &str) -> Self {
        let mut settings = Vec::new();
        for record in listing.split_terminator('\0') {
            // A key with no value at all means true.
            let (key, value) = record.split_once('\n').unwrap_or((record, "true"));
            settings.push((key.to_owned(), value.to_owned()));
        }
        Self { settings }
    }

    pub fn all(&self, key: &str) -> Vec<&str> {
        self.settings
            .iter()
            .filter(|(name, _)| name == key)
            .map(|(_, value)| value.as_str())
            .collect()
    }

    /// The value that counts for a key that holds only one.
    pub fn last(&self, key: &str) -> Option<&str> {
        self.last_of(&[key])
    }

    /// For keys that set the same thing: the value that git read last.
    pub fn last_of(&self, keys: &[&str]) -> Option<&str> {
        self.settings
            .iter()
            .rfind(|(name, _)| keys.contains(&name.as_str()))
            .map(|(_, value)| value.as_str())
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.last(key).is_some_and(|value| !is_false(value))
    }

    /// Each `(middle, value)` among the keys `section.middle.variable`.
    fn subsections(&self, section: &str, variable: &str) -> Vec<(&str, &str)> {
        let mut found = Vec::new();
        for (key, value) in &self.settings {
            if let Some((first, rest)) = key.split_once('.')
                && let Some((middle, last)) = rest.rsplit_once('.')
                && first == section
                && last == variable
            {
                found.push((middle, value.as_str()));
            }
        }
        found
    }

    pub fn remotes(&self) -> Vec<&str> {
        let mut names: Vec<_> = self
            .subsections("remote", "url")
            .into_iter()
            .map(|(name, _)| name)
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The files that settings are included from, whether or not they exist or apply now.
    pub fn included_files(&self) -> Vec<&str> {
        let mut files = self.all("include.path");
        files.extend(
            self.subsections("includeif", "path")
                .into_iter()
                .map(|(_, file)| file),
        );
        files
    }

    /// Whether checking out another branch can bring other settings.
    pub fn depends_on_branch(&self) -> bool {
        self.subsections("includeif", "path")
            .iter()
            .any(|(condition, _)| condition.starts_with("onbranch:"))
    }

    /// Where a fetch from this remote goes.
    pub fn fetch_url(&self, remote: &str) -> String {
        let urls = self.urls(remote, "url");
        self.rewritten(urls.first().unwrap_or(&remote))
    }

    /// Everywhere that a push to this remote goes. Git takes a name that is no remote for a URL or a folder.
    pub fn push_urls(&self, remote: &str) -> Vec<String> {
        // `pushInsteadOf` does not apply to a `pushurl`.
        let push_urls = self.urls(remote, "pushurl");
        if !push_urls.is_empty() {
            return push_urls
                .into_iter()
                .map(|url| self.rewritten(url))
                .collect();
        }
        let mut urls = self.urls(remote, "url");
        if urls.is_empty() {
            urls.push(remote);
        }
        // Once `pushInsteadOf` fits any of the URLs, git pushes only to those that it fits.
        let redirected: Vec<_> = urls
            .iter()
            .filter_map(|url| self.rewrite(url, "pushinsteadof"))
            .collect();
        if !redirected.is_empty() {
            return redirected;
        }
        urls.into_iter().map(|url| self.rewritten(url)).collect()
    }

    /// An empty value clears the URLs before it.
    fn urls(&self, remote: &str, variable: &str) -> Vec<&str> {
        let values = self.all(&format!("remote.{remote}.{variable}"));
        values
            .rsplit(|value| value.is_empty())
            .next()
            .unwrap_or_default()
            .to_vec()
    }

    fn rewritten(&self, url: &str) -> String {
        self.rewrite(url, "insteadof")
            .unwrap_or_else(|| url.to_owned())
    }

    /// Applies the `url.BASE.insteadOf` or `url.BASE.pushInsteadOf` with the longest prefix, the first among equals.
    fn rewrite(&self, url: &str, variable: &str) -> Option<String> {
        let rules = self.subsections("url", variable);
        let fitting = rules
            .into_iter()
            .filter_map(|(base, prefix)| Some((base, url.strip_prefix(prefix)?)));
        let (base, rest) = fitting.min_by_key(|(_, rest)| rest.len())?;
        Some(format!("{base}{rest}"))
    }
}

pub fn is_false(value: &str) -> bool {
    ["false", "no", "off", "0", ""].contains(&value.to_ascii_lowercase().as_str())
}
