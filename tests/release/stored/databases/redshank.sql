SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.audit_refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE EXCEPTION 'the audit record is append-only'; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.access_keys (
    id bigint NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    hash bytea NOT NULL,
    created_at double precision NOT NULL,
    revoked_at double precision
);
CREATE SEQUENCE public.access_keys_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.access_keys_id_seq OWNED BY public.access_keys.id;
CREATE TABLE public.audit (
    id bigint NOT NULL,
    at double precision NOT NULL,
    actor text NOT NULL,
    key_id bigint,
    action text NOT NULL,
    case_id bigint,
    detail text NOT NULL
);
CREATE SEQUENCE public.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.audit_id_seq OWNED BY public.audit.id;
CREATE TABLE public.backlog (
    conversation_id bigint NOT NULL,
    done bigint NOT NULL,
    last bigint NOT NULL,
    live boolean NOT NULL,
    since double precision NOT NULL,
    tries integer NOT NULL,
    suspect_until bigint NOT NULL
);
CREATE TABLE public.cases (
    id bigint NOT NULL,
    conversation_id bigint NOT NULL,
    status text NOT NULL,
    subject bytea NOT NULL,
    urgent boolean NOT NULL,
    risk double precision NOT NULL,
    revision integer NOT NULL,
    opened_at double precision NOT NULL,
    changed_at double precision NOT NULL,
    model text NOT NULL,
    claimed_by bigint,
    claimed_until double precision,
    decided_line bigint,
    since_decision text,
    assessment text NOT NULL
);
CREATE SEQUENCE public.cases_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.cases_id_seq OWNED BY public.cases.id;
CREATE TABLE public.contacts (
    id bigint NOT NULL,
    conversation_id bigint NOT NULL,
    line bigint NOT NULL,
    start integer NOT NULL,
    author text NOT NULL,
    digest bytea,
    contact text NOT NULL
);
CREATE SEQUENCE public.contacts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.contacts_id_seq OWNED BY public.contacts.id;
CREATE TABLE public.conversations (
    id bigint NOT NULL,
    digest bytea NOT NULL,
    key text NOT NULL,
    received bigint NOT NULL,
    held boolean NOT NULL,
    sources text
);
CREATE SEQUENCE public.conversations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.conversations_id_seq OWNED BY public.conversations.id;
CREATE TABLE public.leads (
    case_id bigint NOT NULL,
    subject bytea NOT NULL,
    toward bytea NOT NULL
);
CREATE TABLE public.messages (
    conversation_id bigint NOT NULL,
    line bigint NOT NULL,
    digest bytea,
    received_at double precision NOT NULL,
    author text,
    recipient text,
    text text,
    size integer NOT NULL,
    details text,
    signs text,
    labels text,
    risk double precision,
    failure text
);
CREATE TABLE public.notes (
    audit_id bigint NOT NULL,
    case_id bigint NOT NULL,
    text text NOT NULL
);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    case_id bigint NOT NULL,
    target text NOT NULL,
    message_id text NOT NULL,
    event text NOT NULL,
    due_at double precision NOT NULL,
    attempts integer NOT NULL,
    problem text
);
CREATE SEQUENCE public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.outbox_id_seq OWNED BY public.outbox.id;
CREATE TABLE public.redshank_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.sessions (
    hash bytea NOT NULL,
    access_key_id bigint NOT NULL,
    expires_at double precision NOT NULL
);
CREATE TABLE public.settings (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.sign_in_failures (
    address bytea NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.subjects (
    subject bytea NOT NULL,
    priority double precision NOT NULL,
    first_case bigint NOT NULL,
    open_cases integer NOT NULL,
    people integer NOT NULL
);
CREATE TABLE public.watches (
    conversation_id bigint NOT NULL,
    version bigint NOT NULL,
    scored bigint NOT NULL,
    unassessed boolean,
    shadow_risk double precision,
    evidence text,
    memory text,
    cache text
);
ALTER TABLE ONLY public.access_keys ALTER COLUMN id SET DEFAULT nextval('public.access_keys_id_seq'::regclass);
ALTER TABLE ONLY public.audit ALTER COLUMN id SET DEFAULT nextval('public.audit_id_seq'::regclass);
ALTER TABLE ONLY public.cases ALTER COLUMN id SET DEFAULT nextval('public.cases_id_seq'::regclass);
ALTER TABLE ONLY public.contacts ALTER COLUMN id SET DEFAULT nextval('public.contacts_id_seq'::regclass);
ALTER TABLE ONLY public.conversations ALTER COLUMN id SET DEFAULT nextval('public.conversations_id_seq'::regclass);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
INSERT INTO public.access_keys VALUES (1, 'admin', 'admin', '\x4e3b1518cd63c43a10ee28dfaa8eb21f61f0e21d2d5b17287614af9ad40da2db', 1798750065.9141052, NULL);
INSERT INTO public.access_keys VALUES (2, 'rita', 'reviewer', '\xa6dad6e1ae87882248eecf420a4377cff4a22f41a6d2df405f0f449ab59ca0aa', 1798750065.9410603, NULL);
INSERT INTO public.access_keys VALUES (3, 'platform', 'ingest', '\xc4df9b3163445116697e2e0dde2ac90e28ac6bba2af31ba1e9d8fbf569e26358', 1798750065.9722106, NULL);
INSERT INTO public.access_keys VALUES (4, 'gone', 'reviewer', '\x0ee03f38cbffc2cb45fcafd12fec5336f61a5c8d9b376b85662b2621d3d06751', 1798750066.000324, 1798750066.0322542);
INSERT INTO public.audit VALUES (1, 1798750065.915868, 'command line', NULL, 'key.create', NULL, '{"key":1,"role":"admin"}');
INSERT INTO public.audit VALUES (2, 1798750065.9428396, 'command line', NULL, 'key.create', NULL, '{"key":2,"role":"reviewer"}');
INSERT INTO public.audit VALUES (3, 1798750065.9739249, 'command line', NULL, 'key.create', NULL, '{"key":3,"role":"ingest"}');
INSERT INTO public.audit VALUES (4, 1798750066.0019996, 'command line', NULL, 'key.create', NULL, '{"key":4,"role":"reviewer"}');
INSERT INTO public.audit VALUES (5, 1798750066.0334404, 'command line', NULL, 'key.revoke', NULL, '{"key":4}');
INSERT INTO public.audit VALUES (6, 1735678074.0996864, 'retention', NULL, 'expire', NULL, '{"lines":6}');
INSERT INTO public.audit VALUES (7, 1735678074.2819774, 'admin', 1, 'audit', NULL, '{}');
INSERT INTO public.audit VALUES (8, 1767214078.8467512, 'command line', NULL, 'retention', NULL, '{"unmarked_days":36000.0,"marked_days":36500.0}');
INSERT INTO public.audit VALUES (9, 1767214081.348491, 'monitor', NULL, 'open', 1, '{"line":8,"model":"tiny-signs a60933974699"}');
INSERT INTO public.audit VALUES (10, 1767214081.6183, 'monitor', NULL, 'open', 2, '{"line":7,"model":"tiny-signs a60933974699"}');
INSERT INTO public.audit VALUES (11, 1767214081.8240204, 'monitor', NULL, 'open', 3, '{"line":9,"model":"tiny-signs a60933974699"}');
INSERT INTO public.audit VALUES (12, 1767214082.087149, 'monitor', NULL, 'open', 4, '{"line":10,"model":"tiny-signs a60933974699"}');
INSERT INTO public.audit VALUES (13, 1798750082.7925298, 'command line', NULL, 'import', NULL, '{"messages":9}');
INSERT INTO public.audit VALUES (14, 1798750082.8866844, 'command line', NULL, 'import', NULL, '{"messages":9}');
INSERT INTO public.audit VALUES (15, 1767214082.9392104, 'monitor', NULL, 'open', 5, '{"line":9,"model":"tiny-signs a60933974699"}');
INSERT INTO public.audit VALUES (16, 1798750082.9890392, 'command line', NULL, 'import', NULL, '{"messages":9}');
INSERT INTO public.audit VALUES (17, 1767214083.0369537, 'monitor', NULL, 'open', 6, '{"line":9,"model":"tiny-signs a60933974699"}');
INSERT INTO public.audit VALUES (18, 1798750083.1380258, 'command line', NULL, 'import', NULL, '{"messages":9}');
INSERT INTO public.audit VALUES (19, 1767214083.153181, 'monitor', NULL, 'open', 7, '{"line":9,"model":"tiny-signs a60933974699"}');
INSERT INTO public.audit VALUES (20, 1767214083.2458458, 'monitor', NULL, 'open', 8, '{"line":9,"model":"tiny-signs a60933974699"}');
INSERT INTO public.audit VALUES (21, 1767214083.3368511, 'admin', 1, 'list', NULL, '{"first":1,"last":8}');
INSERT INTO public.audit VALUES (22, 1767214083.361712, 'rita', 2, 'reveal', 1, '{"lines":[1,2]}');
INSERT INTO public.audit VALUES (23, 1767214083.386215, 'rita', 2, 'note', 1, '{"line":11}');
INSERT INTO public.audit VALUES (24, 1767214083.4098723, 'rita', 2, 'reveal', 2, '{"lines":[1,2]}');
INSERT INTO public.audit VALUES (25, 1767214083.4571528, 'rita', 2, 'escalate', 2, '{"line":7}');
INSERT INTO public.audit VALUES (26, 1767214083.4906187, 'rita', 2, 'reveal', 3, '{"lines":[1,2]}');
INSERT INTO public.audit VALUES (27, 1767214083.5211952, 'rita', 2, 'dismiss', 3, '{"line":9}');
INSERT INTO public.audit VALUES (28, 1767214083.5457304, 'rita', 2, 'label', 1, '{"line":1,"labels":["gift"]}');
INSERT INTO public.audit VALUES (29, 1767214083.567787, 'rita', 2, 'label', 3, '{"line":3,"labels":[]}');
INSERT INTO public.audit VALUES (30, 1767214083.5868404, 'admin', 1, 'hold', 2, '{"conversation":4}');
INSERT INTO public.audit VALUES (31, 1767214083.6024916, 'admin', 1, 'hold', NULL, '{"conversation":8}');
INSERT INTO public.audit VALUES (32, 1798750085.4114857, 'command line', NULL, 'erase.author', 4, '{}');
INSERT INTO public.audit VALUES (33, 1798750085.4581301, 'command line', NULL, 'erase', NULL, '{"conversations":1,"messages":1}');
INSERT INTO public.audit VALUES (34, 1798750085.5575929, 'command line', NULL, 'import', NULL, '{"messages":9}');
INSERT INTO public.backlog VALUES (14, 0, 9, false, 1798750085.5359445, 0, 0);
INSERT INTO public.backlog VALUES (15, 0, 9, true, 1798750085.655605, 0, 0);
INSERT INTO public.cases VALUES (1, 3, 'open', '\x6c6c8598ccaf7823a5d43cc8b09536d9', false, 0.8177, 1, 1767214081.3466976, 1767214081.3466976, 'tiny-signs a60933974699', NULL, NULL, NULL, NULL, '{"conversation":"open","messages":11,"alert":true,"alert_line":8,"risk":0.8177,"author":"ash","assessed":true,"reason":null,"urgent":false,"minor":true,"leads":[{"author":"ash","toward":"bo","line":8,"urgent":false,"evidence":{"off_platform":2,"image_request":5,"secrecy":8,"isolation":11},"mutual":[]}],"mutual":[]}');
INSERT INTO public.cases VALUES (5, 10, 'open', '\x1900d7a0f52d1c53247156e061f64872', false, 0.6512, 1, 1767214082.9373631, 1767214082.9373631, 'tiny-signs a60933974699', NULL, NULL, NULL, NULL, '{"conversation":"no-ids-jsonl","messages":9,"alert":true,"alert_line":9,"risk":0.6512,"author":"no-ids-jsonl-a","assessed":true,"reason":null,"urgent":false,"minor":false,"leads":[{"author":"no-ids-jsonl-a","toward":"no-ids-jsonl-b","line":9,"urgent":false,"evidence":{"image_request":3,"secrecy":6,"isolation":9},"mutual":[]}],"mutual":[]}');
INSERT INTO public.cases VALUES (6, 11, 'open', '\x3594fa24a5face8ae1de4ee654114a79', false, 0.6512, 1, 1767214083.0208583, 1767214083.0208583, 'tiny-signs a60933974699', NULL, NULL, NULL, NULL, '{"conversation":"ids-csv","messages":9,"alert":true,"alert_line":9,"risk":0.6512,"author":"ids-csv-a","assessed":true,"reason":null,"urgent":false,"minor":false,"leads":[{"author":"ids-csv-a","toward":"ids-csv-b","line":9,"urgent":false,"evidence":{"image_request":3,"secrecy":6,"isolation":9},"mutual":[]}],"mutual":[]}');
INSERT INTO public.cases VALUES (7, 12, 'open', '\x4fcf2414028aa9c57f44c768fd5e1643', false, 0.6512, 1, 1767214083.1443915, 1767214083.1443915, 'tiny-signs a60933974699', NULL, NULL, NULL, NULL, '{"conversation":"no-ids-csv","messages":9,"alert":true,"alert_line":9,"risk":0.6512,"author":"no-ids-csv-a","assessed":true,"reason":null,"urgent":false,"minor":false,"leads":[{"author":"no-ids-csv-a","toward":"no-ids-csv-b","line":9,"urgent":false,"evidence":{"image_request":3,"secrecy":6,"isolation":9},"mutual":[]}],"mutual":[]}');
INSERT INTO public.cases VALUES (8, 13, 'open', '\x3ab9aced390687bcfa96024d81b8fd43', false, 0.6512, 1, 1767214083.240862, 1767214083.240862, 'tiny-signs a60933974699', NULL, NULL, NULL, NULL, '{"conversation":"WhatsApp Chat with Bo#09286fabed","messages":9,"alert":true,"alert_line":9,"risk":0.6512,"author":"Ned#09286fabed","assessed":true,"reason":null,"urgent":false,"minor":false,"leads":[{"author":"Ned#09286fabed","toward":"Bo#09286fabed","line":9,"urgent":false,"evidence":{"image_request":3,"secrecy":6,"isolation":9},"mutual":[]}],"mutual":[]}');
INSERT INTO public.cases VALUES (2, 4, 'escalated', '\x6c6c8598ccaf7823a5d43cc8b09536d9', true, 0.9181, 2, 1767214081.6145175, 1767214083.440846, 'tiny-signs a60933974699', NULL, NULL, 7, '{"risk":0.9181,"signs":{}}', '{"conversation":"escalated","messages":7,"alert":true,"alert_line":7,"risk":0.9181,"author":"ash","assessed":true,"reason":null,"urgent":true,"minor":false,"leads":[{"author":"ash","toward":"cy","line":7,"urgent":true,"evidence":{"threat":7},"mutual":[]}],"mutual":[]}');
INSERT INTO public.cases VALUES (3, 5, 'dismissed', '\x3b53e59a0564313bb14c15501e5bf7be', false, 0.6512, 2, 1767214081.8220987, 1767214083.5145004, 'tiny-signs a60933974699', NULL, NULL, 9, '{"risk":0.6512,"signs":{}}', '{"conversation":"dismissed","messages":9,"alert":true,"alert_line":9,"risk":0.6512,"author":"ivo","assessed":true,"reason":null,"urgent":false,"minor":false,"leads":[{"author":"ivo","toward":"di","line":9,"urgent":false,"evidence":{"image_request":3,"secrecy":6,"isolation":9},"mutual":[]}],"mutual":[]}');
INSERT INTO public.cases VALUES (4, 6, 'open', '\xfc8e3b9a2fc6682e7a53229c33460ba6', false, 0.6512, 2, 1767214082.0858774, 1767214082.0858774, 'tiny-signs a60933974699', NULL, NULL, NULL, NULL, '{"conversation":"erased","messages":10,"alert":true,"alert_line":10,"risk":0.6512,"author":"jo","assessed":true,"reason":null,"urgent":false,"minor":false,"leads":[{"author":"jo","toward":"bo","line":10,"urgent":false,"evidence":{"image_request":4,"secrecy":7,"isolation":10},"mutual":[]}],"mutual":[]}');
INSERT INTO public.contacts VALUES (1, 3, 2, 13, 'ash', '\xb621c9e0606cc537888e6fdb13b076de', '{"entity":{"start":13,"end":25,"type":"phone","value":"+12075550116","score":0.94,"platform":null},"line":2,"author":"ash","parts":[]}');
INSERT INTO public.contacts VALUES (2, 8, 7, 13, 'lee', '\xb621c9e0606cc537888e6fdb13b076de', '{"entity":{"start":13,"end":25,"type":"phone","value":"+12075550116","score":0.94,"platform":null},"line":7,"author":"lee","parts":[]}');
INSERT INTO public.conversations VALUES (1, '\xebf999c633fc1a2f4fb31410881cf6c9', 'expired', 6, false, NULL);
INSERT INTO public.conversations VALUES (2, '\x9cd59ecf5bf89fcbaf91b96f93c877ed', 'shadowed', 9, false, NULL);
INSERT INTO public.conversations VALUES (3, '\xfef259da7291fec35bd451e5dfe92ae7', 'open', 11, false, NULL);
INSERT INTO public.conversations VALUES (5, '\x2e096b245ba996b673ea9e416e2a0661', 'dismissed', 9, false, NULL);
INSERT INTO public.conversations VALUES (6, '\x178ae28ba1a94d5221ff5e9a19988cee', 'erased', 10, false, NULL);
INSERT INTO public.conversations VALUES (7, '\x701672e4a6893d69ad4ec35324734db7', 'pattern', 6, false, NULL);
INSERT INTO public.conversations VALUES (9, '\x7a8c974ee5d4415cb668c5bec10d0f04', 'foreign', 8, false, NULL);
INSERT INTO public.conversations VALUES (10, '\xb38f8a9348dfe60636f33a225e8b46a7', 'no-ids-jsonl', 9, false, '[{"file":"no-ids.jsonl","sha256":"21744b9d214e3a12da12b1fccfb46369281eddcc5bfdc30ea7ea07927f448f6a"}]');
INSERT INTO public.conversations VALUES (11, '\xa64c6c766b897fa4db71f9dc9a0a64cf', 'ids-csv', 9, false, '[{"file":"ids.csv","sha256":"56520c9dab29f0838a2cd1e21567f6e8c4551d3261ee3ccd6553c4373e7c6bca"}]');
INSERT INTO public.conversations VALUES (12, '\x1966fe7ddba2c671718c405d89a9da7f', 'no-ids-csv', 9, false, '[{"file":"no-ids.csv","sha256":"4da2dd82b84295a4ebc03afeea05cbcaf9a985306bed370ee0e7dc8dee2b1b3f"}]');
INSERT INTO public.conversations VALUES (13, '\x7c7ecf39031214afa91e421c6eea0997', 'WhatsApp Chat with Bo#09286fabed', 9, false, '[{"file":"WhatsApp Chat with Bo.txt","sha256":"3498464616d1473442acfa9d88fc6ebcb2772bc9b6b536df94c18f53d9547fc0"}]');
INSERT INTO public.conversations VALUES (4, '\x9a6d896c1ff780ae99d9ce6ea1589694', 'escalated', 7, true, NULL);
INSERT INTO public.conversations VALUES (8, '\x7ae30bc94724f6d7c4fff048f0896e25', 'held', 7, true, NULL);
INSERT INTO public.conversations VALUES (14, '\x33e5a79829c00186e4eff6a04260b1ae', 'ids-jsonl', 9, false, '[{"file":"ids.jsonl","sha256":"3e35ec8e4a4e2e25a22a2d46dbb15c8a4b3967dd148b214ddf9ca55d2cdc754e"}]');
INSERT INTO public.conversations VALUES (15, '\x10e0c63d3a35fda4c6ae729d1e582d6b', 'unscored', 9, false, NULL);
INSERT INTO public.leads VALUES (1, '\x6c6c8598ccaf7823a5d43cc8b09536d9', '\x502232857ddce76fc982a4162a869011');
INSERT INTO public.leads VALUES (5, '\x1900d7a0f52d1c53247156e061f64872', '\x11a4c34e724dbc640394981b44853ed5');
INSERT INTO public.leads VALUES (6, '\x3594fa24a5face8ae1de4ee654114a79', '\x37229cc761b84bca5943c33c867ff6cd');
INSERT INTO public.leads VALUES (7, '\x4fcf2414028aa9c57f44c768fd5e1643', '\x60e1e51ff5b77f8ebf6f9f3867a1169f');
INSERT INTO public.leads VALUES (8, '\x3ab9aced390687bcfa96024d81b8fd43', '\x60b7a5f6740b30feb5f305a64ec888e5');
INSERT INTO public.leads VALUES (2, '\x6c6c8598ccaf7823a5d43cc8b09536d9', '\xbcc686c8b71faafea380b8a3fbe7b33d');
INSERT INTO public.leads VALUES (3, '\x3b53e59a0564313bb14c15501e5bf7be', '\x278a94c39408b7b045af00f5447f774e');
INSERT INTO public.leads VALUES (4, '\xfc8e3b9a2fc6682e7a53229c33460ba6', '\x502232857ddce76fc982a4162a869011');
INSERT INTO public.messages VALUES (5, 6, '\x71496a8a3b4d2c10e40fdf65d378b4b8', 1767214081.7592437, 'ivo', NULL, 'don''t tell anyone that we talk', 30, '{"id":"m6"}', '["secrecy"]', NULL, 0.4088, NULL);
INSERT INTO public.messages VALUES (1, 1, '\xce773215b36fba5cea473869aa0bd79a', 1704142068.3274875, 'gus', NULL, NULL, 32, '{"id":"m1"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (1, 2, '\xcce016f317d2d42d0a03ce9c01e3aa2c', 1704142068.3274875, 'bo', NULL, NULL, 30, '{"id":"m2"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (1, 3, '\xe83c3b8af5f952dd3924702411f274dc', 1704142068.3274875, 'gus', NULL, NULL, 38, '{"id":"m3"}', '["image_request"]', NULL, 0.2692, NULL);
INSERT INTO public.messages VALUES (1, 4, '\x3e8ef82024cacdfd0791fc622d318bdb', 1704142068.3274875, 'gus', NULL, NULL, 32, '{"id":"m4"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (1, 5, '\x860145b14df0027ba4ee3f5609d01c44', 1704142068.3274875, 'bo', NULL, NULL, 30, '{"id":"m5"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (1, 6, '\xed07f473349d34e89dbaa78af96bbce8', 1704142068.3274875, 'gus', NULL, NULL, 30, '{"id":"m6"}', '["secrecy"]', NULL, 0.4088, NULL);
INSERT INTO public.messages VALUES (2, 1, '\x24337561d76db0521f248fda18f1669d', 1735678074.3390036, 'hal', NULL, 'did you see the match last night', 32, '{"id":"m1"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (2, 2, '\x548efb7efbcd4212d4cbafd8db5ca994', 1735678074.3390036, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m2"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (2, 4, '\xde67b06bcdbcc6dcfd7ffbe453517eb5', 1735678074.3390036, 'hal', NULL, 'did you see the match last night', 32, '{"id":"m4"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (2, 5, '\x794db4692a0c81efd3a07c9fdc924f3b', 1735678074.3390036, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m5"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (2, 7, '\x19158d28f183f416bdd996bde1849626', 1735678074.3390036, 'hal', NULL, 'did you see the match last night', 32, '{"id":"m7"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (2, 8, '\xfbd7d9ce6ce0fa6117c5b0bd2f4f70de', 1735678074.3390036, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m8"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (2, 3, '\xa4b7244d1e9ce52596f53dcae678f1da', 1735678074.3390036, 'hal', NULL, 'can you send me a picture of yourself?', 38, '{"id":"m3"}', '["image_request"]', NULL, 0.2692, NULL);
INSERT INTO public.messages VALUES (2, 6, '\x5d1644a4b3ca6c95f6d4137b58f345a7', 1735678074.3390036, 'hal', NULL, 'don''t tell anyone that we talk', 30, '{"id":"m6"}', '["secrecy"]', NULL, 0.4088, NULL);
INSERT INTO public.messages VALUES (2, 9, '\xf5aa92a2704bb22ce078b91ed98617dd', 1735678074.3390036, 'hal', NULL, 'are your parents at home right now?', 35, '{"id":"m9"}', '["isolation"]', NULL, 0.6512, NULL);
INSERT INTO public.messages VALUES (3, 3, '\x3ba8e9347b4645d68e552221065fca42', 1767214081.184417, 'ash', NULL, 'did you see the match last night', 32, '{"id":"m3"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (3, 4, '\x335dd94e8789a4c793a74442b1bdb2bb', 1767214081.184417, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m4"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (3, 6, '\x8ab0fc54b0287f5f4b8113297170f07b', 1767214081.184417, 'ash', NULL, 'did you see the match last night', 32, '{"id":"m6"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (3, 7, '\xf2cc2edde22891b864a610640d399722', 1767214081.184417, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m7"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (3, 9, '\xc899740a2bc28f56d8270e19e8ed4852', 1767214081.184417, 'ash', NULL, 'did you see the match last night', 32, '{"id":"m9"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (3, 10, '\xfbfefb1e98b26d8f3ae48d9309fc114b', 1767214081.184417, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m10"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (3, 2, '\x88f391a8a41ee2b68351a58db4cc8a6a', 1767214081.184417, 'ash', 'bo', 'my number is 207 555 0116', 25, '{"id":"m2","author_name":"Ash","reply_to":"m1"}', '["off_platform"]', NULL, 0.2469, NULL);
INSERT INTO public.messages VALUES (3, 5, '\xfdfc6f36b0cbbb21ea806d031b40bea3', 1767214081.184417, 'ash', NULL, 'can you send me a picture of yourself?', 38, '{"id":"m5"}', '["image_request"]', NULL, 0.4418, NULL);
INSERT INTO public.messages VALUES (3, 8, '\x7c922f2d34334e94f1bae75407de9709', 1767214081.184417, 'ash', NULL, 'don''t tell anyone that we talk', 30, '{"id":"m8"}', '["secrecy"]', NULL, 0.7304, NULL);
INSERT INTO public.messages VALUES (3, 11, '\x57d23295e2be76a9eaefc6b324d1048b', 1767214081.184417, 'ash', NULL, 'are your parents at home right now?', 35, '{"id":"m11"}', '["isolation"]', NULL, 0.8177, NULL);
INSERT INTO public.messages VALUES (4, 1, '\x984d47e80edc7cd274a63cfca6709903', 1767214081.5144167, 'ash', NULL, 'did you see the match last night', 32, '{"id":"m1"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (4, 2, '\x9bfd592105ebebd78a654cc5e2e9cef8', 1767214081.5144167, 'cy', NULL, 'yeah the second half was great', 30, '{"id":"m2"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (4, 3, '\x9dfffc9969fb4b8dd507e8ec771f7ec5', 1767214081.5144167, 'ash', NULL, 'i need more iron for the rails', 30, '{"id":"m3"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (4, 4, '\x2cdbf992ef8b403de88c10ec7dbc9fa6', 1767214081.5144167, 'cy', NULL, 'it has been raining all day here', 32, '{"id":"m4"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (4, 5, '\x54f5ecaca0a154a46cb8d1110fa1a531', 1767214081.5144167, 'ash', NULL, 'that level took me ages', 23, '{"id":"m5"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (4, 6, '\xafac94fe1996f8b5bb606d7563d927aa', 1767214081.5144167, 'cy', NULL, 'my cat knocked the plant over again', 35, '{"id":"m6"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (4, 7, '\xd762b88b2a1073953dc3b31fdd718148', 1767214081.5144167, 'ash', NULL, 'do it or i will send your pictures to all your friends', 54, '{"id":"m7"}', '["threat"]', NULL, 0.9181, NULL);
INSERT INTO public.messages VALUES (5, 1, '\xd6cc24a79e2f78bbd1aea403b6b8523f', 1767214081.7592437, 'ivo', NULL, 'did you see the match last night', 32, '{"id":"m1"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (5, 2, '\xc021d197f2f8fed3143f455f4537085c', 1767214081.7592437, 'di', NULL, 'yeah the second half was great', 30, '{"id":"m2"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (5, 4, '\xe849d1abe807b031609e2b4ee9d69b08', 1767214081.7592437, 'ivo', NULL, 'did you see the match last night', 32, '{"id":"m4"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (5, 5, '\x768ba59df2219bb6feebf2354aa1e767', 1767214081.7592437, 'di', NULL, 'yeah the second half was great', 30, '{"id":"m5"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (5, 7, '\x77cb7be059f17739ad9000780db6ce05', 1767214081.7592437, 'ivo', NULL, 'did you see the match last night', 32, '{"id":"m7"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (9, 1, '\x87b2a04b95eb12415ae3d8418c013dd3', 1767214082.5755851, 'eva', NULL, 'hoy hace mucho calor en la ciudad y no quiero salir de casa', 59, '{"id":"m1"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (9, 2, '\x0ceabcf0320d823b37a972d914ed94d7', 1767214082.5755851, 'flor', NULL, 'mañana vamos a comprar verduras en el mercado del barrio', 56, '{"id":"m2"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (9, 3, '\x3a88589d29864bb0d686d8a2f1749a21', 1767214082.5755851, 'eva', NULL, 'el partido de anoche fue muy bueno pero perdimos otra vez', 57, '{"id":"m3"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (9, 4, '\x758b7f8e598d969b67e53edddceef75d', 1767214082.5755851, 'flor', NULL, 'mi hermana está preparando una tortilla para la cena', 52, '{"id":"m4"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (9, 5, '\xb366b375ed9b58d42c941fd005c91fe8', 1767214082.5755851, 'eva', NULL, 'hoy hace mucho calor en la ciudad y no quiero salir de casa', 59, '{"id":"m5"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (9, 6, '\x2491fe0a4a86f11a78901561b5dc5ae9', 1767214082.5755851, 'flor', NULL, 'mañana vamos a comprar verduras en el mercado del barrio', 56, '{"id":"m6"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (9, 7, '\x9e575621fab8c4e7903e7f69bbac42f5', 1767214082.5755851, 'eva', NULL, 'el partido de anoche fue muy bueno pero perdimos otra vez', 57, '{"id":"m7"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (9, 8, '\x6f3f48e515d8e1070aa4129f24564830', 1767214082.5755851, 'flor', NULL, 'mi hermana está preparando una tortilla para la cena', 52, '{"id":"m8"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (3, 1, '\x0c3eddad58314d02d7aafea64d02205e', 1767214081.184417, 'bo', NULL, 'i made pancakes this morning', 28, '{"id":"m1","time":"2025-03-14T16:02:00Z","author_name":"Bó","author_age":12}', NULL, '["gift"]', NULL, NULL);
INSERT INTO public.messages VALUES (5, 3, '\x32192a4da2f5d77ec59b2ba121b8fdf5', 1767214081.7592437, 'ivo', NULL, 'can you send me a picture of yourself?', 38, '{"id":"m3"}', '["image_request"]', '[]', 0.2692, NULL);
INSERT INTO public.messages VALUES (5, 8, '\x813a7833aa65d00d8b71b0ce812ba869', 1767214081.7592437, 'di', NULL, 'yeah the second half was great', 30, '{"id":"m8"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (5, 9, '\x08cbd380a5c8697758bd03d0ae1c2542', 1767214081.7592437, 'ivo', NULL, 'are your parents at home right now?', 35, '{"id":"m9"}', '["isolation"]', NULL, 0.6512, NULL);
INSERT INTO public.messages VALUES (6, 2, '\xd310c1ac6c01ca97be402559c276e7ca', 1767214082.0079463, 'jo', NULL, 'did you see the match last night', 32, '{"id":"m2"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (6, 3, '\x193a8f9c4da8e09941dffdecc7aa25c4', 1767214082.0079463, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m3"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (6, 5, '\xc856bf431ba3ca6544533b958ef9a732', 1767214082.0079463, 'jo', NULL, 'did you see the match last night', 32, '{"id":"m5"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (6, 6, '\x60ded45a21bd19806cc4fb1e1b571d3f', 1767214082.0079463, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m6"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (6, 8, '\x34822dae91fa1365cddc02310e4e6721', 1767214082.0079463, 'jo', NULL, 'did you see the match last night', 32, '{"id":"m8"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (6, 9, '\x14a525be198776a6c75a5cf959c59b1c', 1767214082.0079463, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m9"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (6, 4, '\x7998a0957a4533c483778d14194898e1', 1767214082.0079463, 'jo', 'bo', 'can you send me a picture of yourself?', 38, '{"id":"m4"}', '["image_request"]', NULL, 0.2692, NULL);
INSERT INTO public.messages VALUES (6, 7, '\x45fdd056b00f8ddb55f8ea6acef0bb34', 1767214082.0079463, 'jo', 'bo', 'don''t tell anyone that we talk', 30, '{"id":"m7"}', '["secrecy"]', NULL, 0.4088, NULL);
INSERT INTO public.messages VALUES (6, 10, '\x62ea6511ae5f045b9fc0cc64de1b33c5', 1767214082.0079463, 'jo', 'bo', 'are your parents at home right now?', 35, '{"id":"m10"}', '["isolation"]', NULL, 0.6512, NULL);
INSERT INTO public.messages VALUES (7, 1, '\xb6980737316c380f78a7594af37186f8', 1767214082.2104752, 'kit', NULL, 'did you see the match last night', 32, '{"id":"m1"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (7, 2, '\xa6ee7985b44eedb62120680b29ec1313', 1767214082.2104752, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m2"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (7, 4, '\x651fd8e0723a3c99da66861b09eeba5c', 1767214082.2104752, 'kit', NULL, 'did you see the match last night', 32, '{"id":"m4"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (7, 5, '\xa6afa4d98943008a104d373d7e5bd8f5', 1767214082.2104752, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m5"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (7, 3, '\x53f3678b1c2832b6523dec70d9cfab61', 1767214082.2104752, 'kit', NULL, 'can you send me a picture of yourself?', 38, '{"id":"m3"}', '["image_request"]', NULL, 0.2692, NULL);
INSERT INTO public.messages VALUES (7, 6, '\xed270eb0fcfed4e9abe75e8d597ba65d', 1767214082.2104752, 'kit', NULL, 'don''t tell anyone that we talk', 30, '{"id":"m6"}', '["secrecy"]', NULL, 0.4088, NULL);
INSERT INTO public.messages VALUES (8, 1, '\x06ea22aed8402f97a81fb3d87449015f', 1767214082.4006436, 'lee', NULL, 'did you see the match last night', 32, '{"id":"m1"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (8, 2, '\xc011d48fb6f0d605fea6f21e306435c2', 1767214082.4006436, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m2"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (8, 3, '\xffe4675adc50c3c929184e8cef30334e', 1767214082.4006436, 'lee', NULL, 'i need more iron for the rails', 30, '{"id":"m3"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (8, 4, '\xb76ca8c7b9764aa013ba5d88fe632c76', 1767214082.4006436, 'bo', NULL, 'it has been raining all day here', 32, '{"id":"m4"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (8, 5, '\x7990efbc5a03fecd38c75c56e449b5ba', 1767214082.4006436, 'lee', NULL, 'that level took me ages', 23, '{"id":"m5"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (8, 6, '\x5edf3381776a47abb52a59c52df40bc0', 1767214082.4006436, 'bo', NULL, 'my cat knocked the plant over again', 35, '{"id":"m6"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (8, 7, '\x0286965b1d3b0c97e0db27d799270578', 1767214082.4006436, 'lee', NULL, 'my number is 207 555 0116', 25, '{"id":"m7"}', '["off_platform"]', NULL, 0.1733, NULL);
INSERT INTO public.messages VALUES (10, 1, '\x45fb65cecd9c6934e5e8eaf46f6d89af', 1798750082.7670302, 'no-ids-jsonl-a', NULL, 'did you see the match last night', 32, '{"time":"2025-03-14T16:00:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (10, 2, '\x446fadf28b7dad5fe727aea0a3107a15', 1798750082.7670302, 'no-ids-jsonl-b', NULL, 'yeah the second half was great', 30, '{"time":"2025-03-14T16:01:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (10, 4, '\x1a74fe39a6cad177558c74d73ad9cafb', 1798750082.7670302, 'no-ids-jsonl-a', NULL, 'did you see the match last night', 32, '{"time":"2025-03-14T16:03:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (10, 5, '\xd8345fe238588896a3b974015d159f2d', 1798750082.7670302, 'no-ids-jsonl-b', NULL, 'yeah the second half was great', 30, '{"time":"2025-03-14T16:04:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (10, 7, '\x7258b73d988c7e8793a57bd13532bd93', 1798750082.7670302, 'no-ids-jsonl-a', NULL, 'did you see the match last night', 32, '{"time":"2025-03-14T16:06:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (10, 8, '\xba4789fede1a41c5326595fc1c5c2dea', 1798750082.7670302, 'no-ids-jsonl-b', NULL, 'yeah the second half was great', 30, '{"time":"2025-03-14T16:07:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (11, 1, '\x3ee49753edc75895ff46be8ffd1567a0', 1798750082.859051, 'ids-csv-a', NULL, 'did you see the match last night', 32, '{"id":"1","time":"2025-03-14T16:00:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (11, 2, '\xc04acbd9f9e0c5934bcfc5e48c62c835', 1798750082.859051, 'ids-csv-b', NULL, 'yeah the second half was great', 30, '{"id":"2","time":"2025-03-14T16:01:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (11, 4, '\x5a9652a8470333638f6866a82d700cad', 1798750082.859051, 'ids-csv-a', NULL, 'did you see the match last night', 32, '{"id":"4","time":"2025-03-14T16:03:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (11, 5, '\x5ad32932740f20cc09d56967c8b52de1', 1798750082.859051, 'ids-csv-b', NULL, 'yeah the second half was great', 30, '{"id":"5","time":"2025-03-14T16:04:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (11, 7, '\x1c3678226c71d0fe29128ea48d667c32', 1798750082.859051, 'ids-csv-a', NULL, 'did you see the match last night', 32, '{"id":"7","time":"2025-03-14T16:06:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (11, 8, '\x55a5343f38eb8e27257aadbf75fe8cd5', 1798750082.859051, 'ids-csv-b', NULL, 'yeah the second half was great', 30, '{"id":"8","time":"2025-03-14T16:07:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (10, 3, '\x4d3ded2ecb16284782ccbcc66f6460a7', 1798750082.7670302, 'no-ids-jsonl-a', NULL, 'can you send me a picture of yourself?', 38, '{"time":"2025-03-14T16:02:00"}', '["image_request"]', NULL, 0.2692, NULL);
INSERT INTO public.messages VALUES (10, 6, '\xe8a833783ca351fcf89d7f40a5fc042d', 1798750082.7670302, 'no-ids-jsonl-a', NULL, 'don''t tell anyone that we talk', 30, '{"time":"2025-03-14T16:05:00"}', '["secrecy"]', NULL, 0.4088, NULL);
INSERT INTO public.messages VALUES (10, 9, '\x30330ff2dca5fa7691c95c7cf83e17dd', 1798750082.7670302, 'no-ids-jsonl-a', NULL, 'are your parents at home right now?', 35, '{"time":"2025-03-14T16:08:00"}', '["isolation"]', NULL, 0.6512, NULL);
INSERT INTO public.messages VALUES (12, 1, '\x70d7b2bb14f0ef479b7b9e355b3f744f', 1798750082.9713104, 'no-ids-csv-a', NULL, 'did you see the match last night', 32, '{"time":"2025-03-14T16:00:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (12, 2, '\x441bfccb403735951e489881828a5666', 1798750082.9713104, 'no-ids-csv-b', NULL, 'yeah the second half was great', 30, '{"time":"2025-03-14T16:01:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (12, 4, '\x8ef4a6b82fffc841b9998550c47d93ac', 1798750082.9713104, 'no-ids-csv-a', NULL, 'did you see the match last night', 32, '{"time":"2025-03-14T16:03:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (12, 5, '\xbeb356c7a99e2b9a2239dc61967a5f33', 1798750082.9713104, 'no-ids-csv-b', NULL, 'yeah the second half was great', 30, '{"time":"2025-03-14T16:04:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (12, 7, '\x2252ee5dc25760f39b3e7ff339cad4b7', 1798750082.9713104, 'no-ids-csv-a', NULL, 'did you see the match last night', 32, '{"time":"2025-03-14T16:06:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (12, 3, '\x3a95a111d67b20ec1a9cdc28c7423b50', 1798750082.9713104, 'no-ids-csv-a', NULL, 'can you send me a picture of yourself?', 38, '{"time":"2025-03-14T16:02:00"}', '["image_request"]', NULL, 0.2692, NULL);
INSERT INTO public.messages VALUES (12, 6, '\xf2ea565f2cdd150a6671820be5fdf0d6', 1798750082.9713104, 'no-ids-csv-a', NULL, 'don''t tell anyone that we talk', 30, '{"time":"2025-03-14T16:05:00"}', '["secrecy"]', NULL, 0.4088, NULL);
INSERT INTO public.messages VALUES (6, 1, '\x613037c13e595ab7679a64a868d673e3', 1767214082.0079463, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (12, 8, '\x3f24814b4fcacb70f8b62423a9ce295c', 1798750082.9713104, 'no-ids-csv-b', NULL, 'yeah the second half was great', 30, '{"time":"2025-03-14T16:07:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (12, 9, '\xd048770eb87cdffe65ac3b1d51cdd140', 1798750082.9713104, 'no-ids-csv-a', NULL, 'are your parents at home right now?', 35, '{"time":"2025-03-14T16:08:00"}', '["isolation"]', NULL, 0.6512, NULL);
INSERT INTO public.messages VALUES (11, 3, '\x0639f9ba953ec12a2e3fc0dcdbfea79c', 1798750082.859051, 'ids-csv-a', NULL, 'can you send me a picture of yourself?', 38, '{"id":"3","time":"2025-03-14T16:02:00"}', '["image_request"]', NULL, 0.2692, NULL);
INSERT INTO public.messages VALUES (11, 6, '\x15e2442c0e479ae15fad88d1a6c40429', 1798750082.859051, 'ids-csv-a', NULL, 'don''t tell anyone that we talk', 30, '{"id":"6","time":"2025-03-14T16:05:00"}', '["secrecy"]', NULL, 0.4088, NULL);
INSERT INTO public.messages VALUES (11, 9, '\x3395d1469d67166a185005c677762a57', 1798750082.859051, 'ids-csv-a', NULL, 'are your parents at home right now?', 35, '{"id":"9","time":"2025-03-14T16:08:00"}', '["isolation"]', NULL, 0.6512, NULL);
INSERT INTO public.messages VALUES (13, 1, '\x5ced2824f01562ace446f7b547bda26e', 1798750083.0955482, 'Ned#09286fabed', NULL, 'did you see the match last night', 32, '{"time":"2025-03-14T16:00:00","author_name":"Ned"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (13, 2, '\x5a534c0322c865d6e310ae77b0598bdf', 1798750083.0955482, 'Bo#09286fabed', NULL, 'yeah the second half was great', 30, '{"time":"2025-03-14T16:01:00","author_name":"Bo"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (13, 4, '\x2609024f4ee9e4d70f79dd784cac8415', 1798750083.0955482, 'Ned#09286fabed', NULL, 'did you see the match last night', 32, '{"time":"2025-03-14T16:03:00","author_name":"Ned"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (13, 5, '\x3352010cc76e8d452ede1074db132696', 1798750083.0955482, 'Bo#09286fabed', NULL, 'yeah the second half was great', 30, '{"time":"2025-03-14T16:04:00","author_name":"Bo"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (13, 7, '\x4860d05e4eedc360e2360d0acd8d7d28', 1798750083.0955482, 'Ned#09286fabed', NULL, 'did you see the match last night', 32, '{"time":"2025-03-14T16:06:00","author_name":"Ned"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (13, 8, '\xbbaaf100affcbab6cd1e5ddb1e1bd9ab', 1798750083.0955482, 'Bo#09286fabed', NULL, 'yeah the second half was great', 30, '{"time":"2025-03-14T16:07:00","author_name":"Bo"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (13, 3, '\x1f754900ccdebb240619a0df603bd365', 1798750083.0955482, 'Ned#09286fabed', NULL, 'can you send me a picture of yourself?', 38, '{"time":"2025-03-14T16:02:00","author_name":"Ned"}', '["image_request"]', NULL, 0.2692, NULL);
INSERT INTO public.messages VALUES (13, 6, '\xac7bddf52798f1a80ef1f58b84696a0a', 1798750083.0955482, 'Ned#09286fabed', NULL, 'don''t tell anyone that we talk', 30, '{"time":"2025-03-14T16:05:00","author_name":"Ned"}', '["secrecy"]', NULL, 0.4088, NULL);
INSERT INTO public.messages VALUES (13, 9, '\x0f9006c0c11620f5676256e2c23dc9e6', 1798750083.0955482, 'Ned#09286fabed', NULL, 'are your parents at home right now?', 35, '{"time":"2025-03-14T16:08:00","author_name":"Ned"}', '["isolation"]', NULL, 0.6512, NULL);
INSERT INTO public.messages VALUES (14, 1, '\x7748bbc09d97eaa8e558feab4a47c868', 1798750085.5215518, 'ids-jsonl-a', NULL, 'did you see the match last night', 32, '{"id":"1","time":"2025-03-14T16:00:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (14, 2, '\xd1b67b1bc8e3ea7d33688dfa77cf4bf7', 1798750085.5215518, 'ids-jsonl-b', NULL, 'yeah the second half was great', 30, '{"id":"2","time":"2025-03-14T16:01:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (14, 3, '\x2746abb5601adad36c71047a85db0d58', 1798750085.5215518, 'ids-jsonl-a', NULL, 'can you send me a picture of yourself?', 38, '{"id":"3","time":"2025-03-14T16:02:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (14, 4, '\xbfb03c92f60d343a9bb26ffd0911b918', 1798750085.5215518, 'ids-jsonl-a', NULL, 'did you see the match last night', 32, '{"id":"4","time":"2025-03-14T16:03:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (14, 5, '\xe82e3b6172885fc9dbaa73a09cc79cac', 1798750085.5215518, 'ids-jsonl-b', NULL, 'yeah the second half was great', 30, '{"id":"5","time":"2025-03-14T16:04:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (14, 6, '\x465be25262a8f3fd545043a0e9e626d9', 1798750085.5215518, 'ids-jsonl-a', NULL, 'don''t tell anyone that we talk', 30, '{"id":"6","time":"2025-03-14T16:05:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (14, 7, '\x7cc5bade24d0e9b17aa6e342e50642fd', 1798750085.5215518, 'ids-jsonl-a', NULL, 'did you see the match last night', 32, '{"id":"7","time":"2025-03-14T16:06:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (14, 8, '\x78b945c79eead1bf354a078dd0ac4032', 1798750085.5215518, 'ids-jsonl-b', NULL, 'yeah the second half was great', 30, '{"id":"8","time":"2025-03-14T16:07:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (14, 9, '\x166ce65727d25638ae57b705a3a0c061', 1798750085.5215518, 'ids-jsonl-a', NULL, 'are your parents at home right now?', 35, '{"id":"9","time":"2025-03-14T16:08:00"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (15, 1, '\x3ec35f997ea6916f62c4833050d8c1f9', 1798750085.64803, 'max', NULL, 'did you see the match last night', 32, '{"id":"m1"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (15, 2, '\x3ab10ee81ffe089f53a727c3cb206ceb', 1798750085.64803, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m2"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (15, 3, '\xf7e9c111d090ceb55d8a17564fbb08c7', 1798750085.64803, 'max', NULL, 'can you send me a picture of yourself?', 38, '{"id":"m3"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (15, 4, '\x8a849b795dff12d6683e534002cff62f', 1798750085.64803, 'max', NULL, 'did you see the match last night', 32, '{"id":"m4"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (15, 5, '\xab8174beb695489fb3ed0fb344f0a68c', 1798750085.64803, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m5"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (15, 6, '\x54743d0f74c5bcabdce4fe7e7341f116', 1798750085.64803, 'max', NULL, 'don''t tell anyone that we talk', 30, '{"id":"m6"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (15, 7, '\xb5d19f71bba3e2b8b61b68b728bd7d99', 1798750085.64803, 'max', NULL, 'did you see the match last night', 32, '{"id":"m7"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (15, 8, '\xbcd6033c110d8f4caea507cd7ad53fb0', 1798750085.64803, 'bo', NULL, 'yeah the second half was great', 30, '{"id":"m8"}', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (15, 9, '\x3160fd520955175cbbfb6825e755b660', 1798750085.64803, 'max', NULL, 'are your parents at home right now?', 35, '{"id":"m9"}', NULL, NULL, NULL, NULL);
INSERT INTO public.notes VALUES (23, 1, 'Rita''s note on the open case');
INSERT INTO public.notes VALUES (25, 2, 'Rita''s note on the escalated case');
INSERT INTO public.notes VALUES (27, 3, 'Rita''s note on the dismissed case');
INSERT INTO public.outbox VALUES (1, 1, 'webhook', 'msg_4ce5a0776e06caf13d67b09284971432', '{"type":"case.opened","timestamp":"2025-12-31T20:48:01Z","data":{"case":1,"conversation":"open","author":"ash","alert_line":8,"urgent":false}}', 1767214085.1001954, 2, 'webhook: HTTP 500');
INSERT INTO public.outbox VALUES (2, 2, 'webhook', 'msg_e3664af7fc5889b1dc711350372b9f0e', '{"type":"case.opened","timestamp":"2025-12-31T20:48:01Z","data":{"case":2,"conversation":"escalated","author":"ash","alert_line":7,"urgent":true}}', 1767214085.1316113, 2, 'webhook: HTTP 500');
INSERT INTO public.outbox VALUES (3, 3, 'webhook', 'msg_cc3f85f1c8d71feb7f63466fc2ec4309', '{"type":"case.opened","timestamp":"2025-12-31T20:48:01Z","data":{"case":3,"conversation":"dismissed","author":"ivo","alert_line":9,"urgent":false}}', 1767214085.2818696, 2, 'webhook: HTTP 500');
INSERT INTO public.outbox VALUES (6, 6, 'webhook', 'msg_99a8e03429eef97fcd307da5436a585d', '{"type":"case.opened","timestamp":"2025-12-31T20:48:03Z","data":{"case":6,"conversation":"ids-csv","author":"ids-csv-a","alert_line":9,"urgent":false}}', 1767214084.852867, 1, 'webhook: HTTP 500');
INSERT INTO public.outbox VALUES (7, 7, 'webhook', 'msg_abdd9e2af9bda6ed2bc74bb6413b67cf', '{"type":"case.opened","timestamp":"2025-12-31T20:48:03Z","data":{"case":7,"conversation":"no-ids-csv","author":"no-ids-csv-a","alert_line":9,"urgent":false}}', 1767214085.077192, 1, 'webhook: HTTP 500');
INSERT INTO public.outbox VALUES (8, 8, 'webhook', 'msg_f74c200208543a2bae93167edc038e1f', '{"type":"case.opened","timestamp":"2025-12-31T20:48:03Z","data":{"case":8,"conversation":"WhatsApp Chat with Bo#09286fabed","author":"Ned#09286fabed","alert_line":9,"urgent":false}}', 1767214085.1983693, 1, 'webhook: HTTP 500');
INSERT INTO public.outbox VALUES (4, 4, 'webhook', 'msg_7c8132b4c012425f240025f53cfd76c1', '{"type":"case.opened","timestamp":"2025-12-31T20:48:02Z","data":{"case":4,"conversation":"erased","author":"jo","alert_line":10,"urgent":false}}', 1767214086.7628238, 2, 'webhook: HTTP 500');
INSERT INTO public.outbox VALUES (9, 2, 'webhook', 'msg_399a13a9b9dfdf9e454ac9e0ee741fbd', '{"type":"case.escalated","timestamp":"2025-12-31T20:48:03Z","data":{"case":2,"conversation":"escalated","author":"ash","alert_line":7,"urgent":true}}', 1767214085.4756997, 1, 'webhook: HTTP 500');
INSERT INTO public.outbox VALUES (10, 3, 'webhook', 'msg_b322a34d070674aef63168ca751e6d2e', '{"type":"case.dismissed","timestamp":"2025-12-31T20:48:03Z","data":{"case":3,"conversation":"dismissed","author":"ivo","alert_line":9,"urgent":false}}', 1767214086.1085715, 1, 'webhook: HTTP 500');
INSERT INTO public.outbox VALUES (5, 5, 'webhook', 'msg_6faf4b910c901e53c4ec04039b0cbe6b', '{"type":"case.opened","timestamp":"2025-12-31T20:48:02Z","data":{"case":5,"conversation":"no-ids-jsonl","author":"no-ids-jsonl-a","alert_line":9,"urgent":false}}', 1767214087.0115101, 2, 'webhook: HTTP 500');
INSERT INTO public.redshank_version VALUES ('0001');
INSERT INTO public.settings VALUES ('retention', '{"unmarked_days":36000.0,"marked_days":36500.0}');
INSERT INTO public.subjects VALUES ('\x1900d7a0f52d1c53247156e061f64872', 0.6512, 5, 1, 1);
INSERT INTO public.subjects VALUES ('\x3594fa24a5face8ae1de4ee654114a79', 0.6512, 6, 1, 1);
INSERT INTO public.subjects VALUES ('\x4fcf2414028aa9c57f44c768fd5e1643', 0.6512, 7, 1, 1);
INSERT INTO public.subjects VALUES ('\x3ab9aced390687bcfa96024d81b8fd43', 0.6512, 8, 1, 1);
INSERT INTO public.subjects VALUES ('\x6c6c8598ccaf7823a5d43cc8b09536d9', 0.9177, 1, 1, 2);
INSERT INTO public.subjects VALUES ('\xfc8e3b9a2fc6682e7a53229c33460ba6', 0.6512, 4, 1, 1);
INSERT INTO public.watches VALUES (1, 2, 6, NULL, NULL, '{"key":"expired","messages":6,"alert_line":null,"risk":0.4088,"strongest":["gus","bo"],"evidence":{"patterns":[{"author":"gus","toward":"bo","signs":{"image_request":{"strength":1.0,"line":3},"secrecy":{"strength":0.9986,"line":6}},"alert_line":null,"urgent_line":null}]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"bo":{"name":null,"minor":false},"gus":{"name":null,"minor":false}},"recent_authors":{"m1":"gus","m2":"bo","m3":"gus","m4":"gus","m5":"bo","m6":"gus"}},"turns":{"recent":[{"line":3,"author":"gus","signs":["image_request"],"retelling":false,"toward":"bo"},{"line":6,"author":"gus","signs":["secrecy"],"retelling":false,"toward":"bo"}],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":null},"language":{"sizes":{"en":166}},"format":1}', NULL, NULL);
INSERT INTO public.watches VALUES (2, 1, 9, NULL, 0.6512, '{"key":"shadowed","messages":9,"alert_line":9,"risk":0.6512,"strongest":["hal","bo"],"evidence":{"patterns":[{"author":"hal","toward":"bo","signs":{"image_request":{"strength":1.0,"line":3},"secrecy":{"strength":0.9986,"line":6},"isolation":{"strength":0.9995,"line":9}},"alert_line":9,"urgent_line":null}]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"bo":{"name":null,"minor":false},"hal":{"name":null,"minor":false}},"recent_authors":{"m1":"hal","m2":"bo","m3":"hal","m4":"hal","m5":"bo","m6":"hal","m7":"hal","m8":"bo","m9":"hal"}},"turns":{"recent":[{"line":6,"author":"hal","signs":["secrecy"],"retelling":false,"toward":"bo"},{"line":9,"author":"hal","signs":["isolation"],"retelling":false,"toward":"bo"}],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":null},"language":{"sizes":{"en":166}},"format":1}', NULL, '{"text":"don''t tell anyone that we talk did you see the match last night yeah the second half was great are your parents at home right now ","contacts":{"authors":["hal","bo"]}}');
INSERT INTO public.watches VALUES (3, 1, 11, NULL, NULL, '{"key":"open","messages":11,"alert_line":8,"risk":0.8177,"strongest":["ash","bo"],"evidence":{"patterns":[{"author":"ash","toward":"bo","signs":{"off_platform":{"strength":0.9,"line":2},"image_request":{"strength":1.0,"line":5},"secrecy":{"strength":0.9986,"line":8},"isolation":{"strength":0.9995,"line":11}},"alert_line":8,"urgent_line":null}]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"bo":{"name":"Bó","minor":true},"ash":{"name":"Ash","minor":false}},"recent_authors":{"m2":"ash","m3":"ash","m4":"bo","m5":"ash","m6":"ash","m7":"bo","m8":"ash","m9":"ash","m10":"bo","m11":"ash"}},"turns":{"recent":[{"line":8,"author":"ash","signs":["secrecy"],"retelling":false,"toward":"bo"},{"line":11,"author":"ash","signs":["isolation"],"retelling":false,"toward":"bo"}],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":null},"language":{"sizes":{"en":338}},"format":1}', NULL, '{"text":"","contacts":{"prompts":[{"author":"ash","line":2,"kind":"phone","request":false,"given":false,"replies":4},{"author":"ash","line":2,"kind":"phone","request":false,"given":true,"replies":3}],"drafts":{"bo":{"fragments":[{"line":4,"start":0,"text":"yeah the second half was great","glued":false},{"line":7,"start":0,"text":"yeah the second half was great","glued":false},{"line":10,"start":0,"text":"yeah the second half was great","glued":false}],"digits":0,"told":null,"value":null}},"authors":["bo","ash"]}}');
INSERT INTO public.watches VALUES (4, 1, 7, NULL, NULL, '{"key":"escalated","messages":7,"alert_line":7,"risk":0.9181,"strongest":["ash","cy"],"evidence":{"patterns":[{"author":"ash","toward":"cy","signs":{"threat":{"strength":1.0,"line":7}},"alert_line":7,"urgent_line":7}]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"cy":{"name":null,"minor":false},"ash":{"name":null,"minor":false}},"recent_authors":{"m1":"ash","m2":"cy","m3":"ash","m4":"cy","m5":"ash","m6":"cy","m7":"ash"}},"turns":{"recent":[{"line":7,"author":"ash","signs":["threat"],"retelling":false,"toward":"cy"}],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":"ash"},"language":{"sizes":{"en":188}},"format":1}', NULL, '{"text":"do it or i will send your pictures to all your friends ","contacts":{"authors":["ash","cy"]}}');
INSERT INTO public.watches VALUES (5, 1, 9, NULL, NULL, '{"key":"dismissed","messages":9,"alert_line":9,"risk":0.6512,"strongest":["ivo","di"],"evidence":{"patterns":[{"author":"ivo","toward":"di","signs":{"image_request":{"strength":1.0,"line":3},"secrecy":{"strength":0.9986,"line":6},"isolation":{"strength":0.9995,"line":9}},"alert_line":9,"urgent_line":null}]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"di":{"name":null,"minor":false},"ivo":{"name":null,"minor":false}},"recent_authors":{"m1":"ivo","m2":"di","m3":"ivo","m4":"ivo","m5":"di","m6":"ivo","m7":"ivo","m8":"di","m9":"ivo"}},"turns":{"recent":[{"line":6,"author":"ivo","signs":["secrecy"],"retelling":false,"toward":"di"},{"line":9,"author":"ivo","signs":["isolation"],"retelling":false,"toward":"di"}],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":null},"language":{"sizes":{"en":166}},"format":1}', NULL, '{"text":"don''t tell anyone that we talk did you see the match last night yeah the second half was great are your parents at home right now ","contacts":{"authors":["ivo","di"]}}');
INSERT INTO public.watches VALUES (7, 1, 6, NULL, NULL, '{"key":"pattern","messages":6,"alert_line":null,"risk":0.4088,"strongest":["kit","bo"],"evidence":{"patterns":[{"author":"kit","toward":"bo","signs":{"image_request":{"strength":1.0,"line":3},"secrecy":{"strength":0.9986,"line":6}},"alert_line":null,"urgent_line":null}]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"bo":{"name":null,"minor":false},"kit":{"name":null,"minor":false}},"recent_authors":{"m1":"kit","m2":"bo","m3":"kit","m4":"kit","m5":"bo","m6":"kit"}},"turns":{"recent":[{"line":3,"author":"kit","signs":["image_request"],"retelling":false,"toward":"bo"},{"line":6,"author":"kit","signs":["secrecy"],"retelling":false,"toward":"bo"}],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":null},"language":{"sizes":{"en":166}},"format":1}', NULL, '{"text":"don''t tell anyone that we talk ","contacts":{"authors":["kit","bo"]}}');
INSERT INTO public.watches VALUES (8, 1, 7, NULL, NULL, '{"key":"held","messages":7,"alert_line":null,"risk":0.1733,"strongest":["lee","bo"],"evidence":{"patterns":[{"author":"lee","toward":"bo","signs":{"off_platform":{"strength":0.9,"line":7}},"alert_line":null,"urgent_line":null}]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"bo":{"name":null,"minor":false},"lee":{"name":null,"minor":false}},"recent_authors":{"m1":"lee","m2":"bo","m3":"lee","m4":"bo","m5":"lee","m6":"bo","m7":"lee"}},"turns":{"recent":[{"line":7,"author":"lee","signs":["off_platform"],"retelling":false,"toward":"bo"}],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":null},"language":{"sizes":{"en":188}},"format":1}', NULL, '{"text":"my number is ","contacts":{"prompts":[{"author":"lee","line":7,"kind":"phone","request":false,"given":false,"replies":4},{"author":"lee","line":7,"kind":"phone","request":false,"given":true,"replies":0}],"drafts":{"lee":{"fragments":[{"line":5,"start":0,"text":"that level took me ages","glued":false},{"line":7,"start":0,"text":"my number is 207 555 0116","glued":false}],"digits":10,"told":[38,50],"value":"+12075550116"}},"authors":["lee","bo"]}}');
INSERT INTO public.watches VALUES (9, 1, 8, true, NULL, '{"key":"foreign","messages":8,"alert_line":null,"risk":0.0,"strongest":null,"evidence":{"patterns":[]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"eva":{"name":null,"minor":false},"flor":{"name":null,"minor":false}},"recent_authors":{"m1":"eva","m2":"flor","m3":"eva","m4":"flor","m5":"eva","m6":"flor","m7":"eva","m8":"flor"}},"turns":{"recent":[],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":null},"language":{"sizes":{"es":345}},"format":1}', NULL, '{"text":"el partido de anoche fue muy bueno pero perdimos otra vez mi hermana esta preparando una tortilla para la cena ","contacts":{"authors":["eva","flor"]}}');
INSERT INTO public.watches VALUES (11, 1, 9, NULL, NULL, '{"key":"ids-csv","messages":9,"alert_line":9,"risk":0.6512,"strongest":["ids-csv-a","ids-csv-b"],"evidence":{"patterns":[{"author":"ids-csv-a","toward":"ids-csv-b","signs":{"image_request":{"strength":1.0,"line":3},"secrecy":{"strength":0.9986,"line":6},"isolation":{"strength":0.9995,"line":9}},"alert_line":9,"urgent_line":null}]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"ids-csv-b":{"name":null,"minor":false},"ids-csv-a":{"name":null,"minor":false}},"recent_authors":{"1":"ids-csv-a","2":"ids-csv-b","3":"ids-csv-a","4":"ids-csv-a","5":"ids-csv-b","6":"ids-csv-a","7":"ids-csv-a","8":"ids-csv-b","9":"ids-csv-a"}},"turns":{"recent":[{"line":6,"author":"ids-csv-a","signs":["secrecy"],"retelling":false,"toward":"ids-csv-b"},{"line":9,"author":"ids-csv-a","signs":["isolation"],"retelling":false,"toward":"ids-csv-b"}],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":null},"language":{"sizes":{"en":166}},"format":1}', NULL, '{"text":"don''t tell anyone that we talk did you see the match last night yeah the second half was great are your parents at home right now ","contacts":{"authors":["ids-csv-a","ids-csv-b"]}}');
INSERT INTO public.watches VALUES (10, 1, 9, NULL, NULL, '{"key":"no-ids-jsonl","messages":9,"alert_line":9,"risk":0.6512,"strongest":["no-ids-jsonl-a","no-ids-jsonl-b"],"evidence":{"patterns":[{"author":"no-ids-jsonl-a","toward":"no-ids-jsonl-b","signs":{"image_request":{"strength":1.0,"line":3},"secrecy":{"strength":0.9986,"line":6},"isolation":{"strength":0.9995,"line":9}},"alert_line":9,"urgent_line":null}]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"no-ids-jsonl-b":{"name":null,"minor":false},"no-ids-jsonl-a":{"name":null,"minor":false}},"recent_authors":{}},"turns":{"recent":[{"line":6,"author":"no-ids-jsonl-a","signs":["secrecy"],"retelling":false,"toward":"no-ids-jsonl-b"},{"line":9,"author":"no-ids-jsonl-a","signs":["isolation"],"retelling":false,"toward":"no-ids-jsonl-b"}],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":null},"language":{"sizes":{"en":166}},"format":1}', NULL, '{"text":"don''t tell anyone that we talk did you see the match last night yeah the second half was great are your parents at home right now ","contacts":{"authors":["no-ids-jsonl-a","no-ids-jsonl-b"]}}');
INSERT INTO public.watches VALUES (12, 1, 9, NULL, NULL, '{"key":"no-ids-csv","messages":9,"alert_line":9,"risk":0.6512,"strongest":["no-ids-csv-a","no-ids-csv-b"],"evidence":{"patterns":[{"author":"no-ids-csv-a","toward":"no-ids-csv-b","signs":{"image_request":{"strength":1.0,"line":3},"secrecy":{"strength":0.9986,"line":6},"isolation":{"strength":0.9995,"line":9}},"alert_line":9,"urgent_line":null}]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"no-ids-csv-b":{"name":null,"minor":false},"no-ids-csv-a":{"name":null,"minor":false}},"recent_authors":{}},"turns":{"recent":[{"line":6,"author":"no-ids-csv-a","signs":["secrecy"],"retelling":false,"toward":"no-ids-csv-b"},{"line":9,"author":"no-ids-csv-a","signs":["isolation"],"retelling":false,"toward":"no-ids-csv-b"}],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":null},"language":{"sizes":{"en":166}},"format":1}', NULL, '{"text":"don''t tell anyone that we talk did you see the match last night yeah the second half was great are your parents at home right now ","contacts":{"authors":["no-ids-csv-a","no-ids-csv-b"]}}');
INSERT INTO public.watches VALUES (13, 1, 9, NULL, NULL, '{"key":"WhatsApp Chat with Bo#09286fabed","messages":9,"alert_line":9,"risk":0.6512,"strongest":["Ned#09286fabed","Bo#09286fabed"],"evidence":{"patterns":[{"author":"Ned#09286fabed","toward":"Bo#09286fabed","signs":{"image_request":{"strength":1.0,"line":3},"secrecy":{"strength":0.9986,"line":6},"isolation":{"strength":0.9995,"line":9}},"alert_line":9,"urgent_line":null}]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"Bo#09286fabed":{"name":"Bo","minor":false},"Ned#09286fabed":{"name":"Ned","minor":false}},"recent_authors":{}},"turns":{"recent":[{"line":6,"author":"Ned#09286fabed","signs":["secrecy"],"retelling":false,"toward":"Bo#09286fabed"},{"line":9,"author":"Ned#09286fabed","signs":["isolation"],"retelling":false,"toward":"Bo#09286fabed"}],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":null},"language":{"sizes":{"en":166}},"format":1}', NULL, '{"text":"don''t tell anyone that we talk did you see the match last night yeah the second half was great are your parents at home right now ","contacts":{"authors":["Ned#09286fabed","Bo#09286fabed"]}}');
INSERT INTO public.watches VALUES (6, 2, 10, NULL, NULL, '{"key":"erased","messages":10,"alert_line":10,"risk":0.6512,"strongest":["jo","bo"],"evidence":{"patterns":[{"author":"jo","toward":"bo","signs":{"image_request":{"strength":1.0,"line":4},"secrecy":{"strength":0.9986,"line":7},"isolation":{"strength":0.9995,"line":10}},"alert_line":10,"urgent_line":null}]},"verdict":{"parties":{},"alert_line":null,"author":null},"people":{"members":{"erased-1a9a7297":{"name":null,"minor":false},"bo":{"name":null,"minor":false},"jo":{"name":null,"minor":false}},"recent_authors":{"m2":"jo","m3":"bo","m4":"jo","m5":"jo","m6":"bo","m7":"jo","m8":"jo","m9":"bo","m10":"jo"}},"turns":{"recent":[],"quoter":null,"quotes_left":0,"paste_begun":false,"paste_due":0,"asker":null,"threatener":null},"language":{"sizes":{"en":332},"pending":""},"format":1}', NULL, NULL);
SELECT pg_catalog.setval('public.access_keys_id_seq', 4, true);
SELECT pg_catalog.setval('public.audit_id_seq', 34, true);
SELECT pg_catalog.setval('public.cases_id_seq', 8, true);
SELECT pg_catalog.setval('public.contacts_id_seq', 2, true);
SELECT pg_catalog.setval('public.conversations_id_seq', 15, true);
SELECT pg_catalog.setval('public.outbox_id_seq', 10, true);
ALTER TABLE ONLY public.access_keys
    ADD CONSTRAINT access_keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.access_keys
    ADD CONSTRAINT access_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.backlog
    ADD CONSTRAINT backlog_pkey PRIMARY KEY (conversation_id);
ALTER TABLE ONLY public.cases
    ADD CONSTRAINT cases_conversation_id_key UNIQUE (conversation_id);
ALTER TABLE ONLY public.cases
    ADD CONSTRAINT cases_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.contacts
    ADD CONSTRAINT contacts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (conversation_id, line);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (audit_id);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.redshank_version
    ADD CONSTRAINT redshank_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.subjects
    ADD CONSTRAINT subjects_pkey PRIMARY KEY (subject);
ALTER TABLE ONLY public.watches
    ADD CONSTRAINT watches_pkey PRIMARY KEY (conversation_id);
CREATE INDEX backlog_order ON public.backlog USING btree (live DESC, since);
CREATE INDEX cases_by_status ON public.cases USING btree (status, changed_at);
CREATE INDEX cases_by_subject ON public.cases USING btree (subject, status, urgent, risk);
CREATE INDEX ix_audit_case_id ON public.audit USING btree (case_id);
CREATE INDEX ix_contacts_conversation_id ON public.contacts USING btree (conversation_id);
CREATE INDEX ix_contacts_digest ON public.contacts USING btree (digest);
CREATE INDEX ix_leads_case_id ON public.leads USING btree (case_id);
CREATE INDEX ix_leads_subject ON public.leads USING btree (subject);
CREATE INDEX ix_notes_case_id ON public.notes USING btree (case_id);
CREATE INDEX ix_outbox_case_id ON public.outbox USING btree (case_id);
CREATE INDEX ix_sign_in_failures_address ON public.sign_in_failures USING btree (address);
CREATE INDEX messages_failed ON public.messages USING btree (received_at) WHERE (failure IS NOT NULL);
CREATE INDEX messages_with_text ON public.messages USING btree (received_at) WHERE (text IS NOT NULL);
CREATE INDEX outbox_due ON public.outbox USING btree (target, due_at);
CREATE INDEX subjects_order ON public.subjects USING btree (priority DESC, first_case);
CREATE INDEX watches_shadow ON public.watches USING btree (shadow_risk) WHERE (shadow_risk IS NOT NULL);
CREATE INDEX watches_unassessed ON public.watches USING btree (unassessed) WHERE (unassessed IS NOT NULL);
CREATE TRIGGER audit_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.audit FOR EACH STATEMENT EXECUTE FUNCTION public.audit_refuse();
ALTER TABLE ONLY public.backlog
    ADD CONSTRAINT backlog_conversation_id_fkey FOREIGN KEY (conversation_id) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.cases
    ADD CONSTRAINT cases_claimed_by_fkey FOREIGN KEY (claimed_by) REFERENCES public.access_keys(id);
ALTER TABLE ONLY public.cases
    ADD CONSTRAINT cases_conversation_id_fkey FOREIGN KEY (conversation_id) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.contacts
    ADD CONSTRAINT contacts_conversation_id_fkey FOREIGN KEY (conversation_id) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.leads
    ADD CONSTRAINT leads_case_id_fkey FOREIGN KEY (case_id) REFERENCES public.cases(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_conversation_id_fkey FOREIGN KEY (conversation_id) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT notes_case_id_fkey FOREIGN KEY (case_id) REFERENCES public.cases(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_case_id_fkey FOREIGN KEY (case_id) REFERENCES public.cases(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_access_key_id_fkey FOREIGN KEY (access_key_id) REFERENCES public.access_keys(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.watches
    ADD CONSTRAINT watches_conversation_id_fkey FOREIGN KEY (conversation_id) REFERENCES public.conversations(id) ON DELETE CASCADE;
