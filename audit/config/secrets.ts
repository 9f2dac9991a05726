// What of a file may be shown. Only the values of Kafka's own keys ever are, and only those that cannot hold a secret.

const HIDDEN = "(hidden)";

const SECRET_WORDS =
  /passw|passphrase|pwd|secret|jaas|token|credential|user.?(name|info)|api.?key|private.?key|BEGIN /i;
const SECRET_KEYS = /(\.cmd|\.key|\.pem|\.chain|\.certificates|oauthbearer\..*|\.auth\..*)$/;
const ADDRESS_WITH_LOGIN = /[^\s,/@]+:[^\s,]*@/;

export function isSecretKey(key: string): boolean {
  return SECRET_WORDS.test(key) || SECRET_KEYS.test(key);
}

export function mentionsSecret(text: string): boolean {
  return SECRET_WORDS.test(text) || ADDRESS_WITH_LOGIN.test(text);
}

/** A value can swallow the next line, secret and all, through a stray backslash. */
export function shownValue(key: string, value: string): string {
  const hasLogin = !key.endsWith(".voters") && ADDRESS_WITH_LOGIN.test(value.slice(0, 2000));
  const isSecret = isSecretKey(key) || SECRET_WORDS.test(value) || /\.\w+\s*=/.test(value) || hasLogin;
  return isSecret && value !== "" ? HIDDEN : value;
}

/** A line that has come adrift from a password or a certificate is read as a key, so only what looks like a key is named. */
export function shownKey(key: string): string {
  return key.includes(".") && /^[a-z]{1,20}\d{0,3}([._-][a-z]{1,20}\d{0,3}){1,12}$/i.test(key)
    ? key
    : "the one on this line";
}
