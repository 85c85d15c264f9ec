// oidc-provider on a free loopback port, which it prints. It stops when its input closes.
//
// Its sign-in page takes an account's claims as JSON. Three of them are orders for the test:
// `spoil` overwrites claims of the ID token, `signing` says how that is then signed, and
// `userinfo` overwrites claims of the UserInfo answer.
import { createHmac, generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const [own, other] = [0, 1].map(() => generateKeyPairSync("rsa", { modulusLength: 2048 }));
const accounts = new Map();
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
// To a browser, localhost is another site than the console's 127.0.0.1, as a real provider is.
const issuer = `http://localhost:${server.address().port}`;

const provider = new Provider(issuer, {
  jwks: { keys: [own.privateKey.export({ format: "jwk" })] },
  cookies: { keys: ["only for tests"] },
  claims: { profile: ["name", "preferred_username", "groups", "realm_access"], email: ["email"] },
  features: { devInteractions: { enabled: false }, registration: { enabled: true } },
  ttl: { AccessToken: 60 },
  pkce: { required: () => true },
  findAccount: (_, accountId) => ({ accountId, claims: () => accounts.get(accountId) }),
});

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const decode = (part) => JSON.parse(Buffer.from(part, "base64url"));
const pem = own.publicKey.export({ type: "spki", format: "pem" });
const signings = {
  own: ["RS256", (data) => sign("sha256", data, own.privateKey)],
  other: ["RS256", (data) => sign("sha256", data, other.privateKey)],
  none: ["none", () => Buffer.alloc(0)],
  public: ["HS256", (data) => createHmac("sha256", pem).update(data).digest()],
};

function spoiled(token) {
  const [header, claims] = token.split(".", 2).map(decode);
  const { spoil, signing } = accounts.get(claims.sub);
  if (!spoil && !signing) return token;
  if (signing === "withheld") return undefined;
  const [alg, signature] = signings[signing ?? "own"];
  const kept = Object.entries({ ...claims, ...spoil }).filter(([, value]) => value !== null);
  const data = `${encode({ ...header, alg })}.${encode(Object.fromEntries(kept))}`;
  return `${data}.${signature(Buffer.from(data)).toString("base64url")}`;
}

async function signIn({ req, res }) {
  const account = JSON.parse(new URLSearchParams(await text(req)).get("account"));
  if (!account) return provider.interactionResult(req, res, { error: "access_denied" });
  accounts.set(account.sub, account);
  const { params } = await provider.interactionDetails(req, res);
  const grant = new provider.Grant({ accountId: account.sub, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId: account.sub }, consent: { grantId: await grant.save() } };
  return provider.interactionResult(req, res, result);
}

provider.use(async (context, next) => {
  if (!context.path.startsWith("/interaction/")) {
    await next();
    const { body, path } = context;
    if (body?.id_token) body.id_token = spoiled(body.id_token);
    if (path === "/me" && body?.sub) Object.assign(body, accounts.get(body.sub).userinfo);
  } else if (context.method === "GET") {
    context.body = '<form method="post"><input name="account" aria-label="Account"></form>';
  } else {
    context.status = 303;
    context.redirect(await signIn(context));
  }
});

server.on("request", provider.callback());
process.stdin.on("end", () => process.exit()).resume();
console.log(issuer);
