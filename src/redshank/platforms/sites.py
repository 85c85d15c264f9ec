"""The layouts of each platform's addresses: where a name or an account number stands in them."""

from typing import NamedTuple


class Site(NamedTuple):
    """One host's layouts, as patterns for the lower-case address after `host` and its slash.

    `names` is what stands before a name, and `numbers` captures an account's number. `tabs` may
    follow a name, where any other path makes it a post. `pages` are the site's own words in a
    name's place. They are None where a fixed prefix already sets names apart.
    """

    platform: str
    host: str
    names: str
    pages: str | None = None
    numbers: str | None = None
    tabs: str | None = None


def _query(key: str) -> str:
    return rf"/?\?(?:[^\s&#]{{1,200}}&(?:amp;)?){{0,8}}{key}="


_AMOUNT = r"\d+(?:[.,]\d+)?[a-z]{0,3}"
_FACEBOOK_PAGES = """ad_campaign adsmanager ajax allactivity badges bookmarks browse campaign
    checkpoint common communitystandards composer connect crisisresponse dating dialog donate
    facebook_pay feeds findfriends flx friends fundraisers games gaming groups hashtag ideas images
    instantgames lite local media memories messenger mobile notes offers onthisday pages pay people
    permalink photo places plugins profile public questions recommendations recover reel reels
    salegroups saved sharer story stories weather"""

SITES = (
    Site("snapchat", r"snapchat\.com", r"add/@?|@"),
    Site(
        "instagram",
        r"instagram\.com|instagr\.am",
        r"(?:_u/|stories/)?@?",
        """ar archive audio challenge channel create_account emails graphql guide highlights igtv
        invites linkshim lite locations nametag popular reel reels reels_audio session stories
        threads topics your_activity""",
        tabs=r"reels|tagged|followers|following|highlights|channel|feed|live|profilecard",
    ),
    Site("instagram", r"ig\.me", r"m/@?"),
    Site(
        "twitter",
        r"(?:twitter|x)\.com",
        rf"(?:#!/)?(?:intent/(?:user|follow){_query('screen_name')})?@?",
        """advertise analytics articles bookmarks communities compose connect direct_messages
        favorites followers following grok hashtag intent list lists mentions moments premium
        premium_sign_up rules search_advanced sessions start status statuses timeline topics trends
        tweet verified_followers who_to_follow widgets""",
        rf"(?:i/user/|intent/(?:user|follow){_query('user_id')}"
        rf"|messages/compose{_query('recipient_id')})(\d+)",
        r"with_replies|media|likes|highlights|followers|following|photo",
    ),
    Site(
        "onlyfans",
        r"onlyfans\.com",
        r"@?",
        "action api2 antitraffickingstatement brand complaints contract dmca refund transparency "
        "usc2257",
        tabs=r"media|photos|videos|likes|c\d+|trial/\w+",
    ),
    Site(
        "telegram",
        r"t\.me|telegram\.(?:me|dog)",
        r"(?:s/|boost/)?@?",
        """addemoji addlist addstickers addstyle addtheme auction boost call confirmphone giftcode
        invoice joinchat msg msg_url nft passport premium_offer proxy resolve setlanguage socks
        stars telegrampassport""",
    ),
    Site("kik", r"kik\.me", r"(?:u/)?", ""),
    Site("tiktok", r"tiktok\.com", r"@", tabs=r"live"),
    Site("cashapp", r"cash\.(?:app|me)", r"(?:qr/)?(?:[$£]|%24|%c2%a3)", tabs=_AMOUNT),
    Site(
        "venmo",
        r"venmo\.com",
        r"(?:u/)?@?",
        "charity code payment payment-link paycharge qrcode resources send-receive story",
        rf"code{_query('user_id')}(\d+)",
    ),
    Site("paypal", r"paypal\.me", r"@?", "grab pages pools", tabs=_AMOUNT),
    Site("paypal", r"paypal\.com", r"(?:[a-z]{2}/)?paypalme/@?", "grab pages pools", tabs=_AMOUNT),
    Site(
        "twitch",
        r"twitch\.tv",
        r"(?:popout/|moderator/|subs/|embed/)?",
        """activate bits broadcast clip clips collections creatorcamp creator-dashboard drops event
        following friends inventory moderator partner payments popout prime products redeem subs
        subscriptions team teams turbo wallet whispers""",
        tabs=r"videos|clips|schedule|chat|home|profile",
    ),
    Site(
        "youtube",
        r"youtube\.com",
        r"@|c/|user/",
        numbers=r"channel/(uc[\w-]{22})",
        tabs=r"videos|shorts|streams|featured|playlists|community|live",
    ),
    Site(
        "facebook",
        r"(?:facebook|fb)\.com",
        r"(?:#!/)?(?:pg/|messages/t/)?@?",
        _FACEBOOK_PAGES,
        rf"(?:profile(?:\.php)?{_query('id')}|(?:marketplace/)?profile/|p/[^\s/]{{1,200}}-"
        r"|(?:people|pages)/[^\s/]{1,200}/|groups/[\w.]{1,100}/user/|[^\s/?]{1,200}-(?=\d{10})|)"
        r"(\d{4,})",
        r"photos|videos|reels|friends|reviews",
    ),
    Site("facebook", r"m\.me", r"@?", _FACEBOOK_PAGES, r"(\d{4,})"),
    Site(
        "reddit",
        r"reddit\.com",
        rf"u(?:ser)?/(?!me\b)|message/compose{_query('to')}(?:/?u/)?(?!r/)",
        tabs=r"submitted|comments|overview",
    ),
    Site(
        "fansly",
        r"fansly\.com",
        r"(?:live/)?@?",
        "application bookmarks collection creator dmca lists post subscriptions usc2257",
        tabs=r"media|t\d+",
    ),
    Site(
        "patreon",
        r"patreon\.com",
        r"(?:cw?/|join/|checkout/|m/)?@?",
        """becomepatron bepatron card-teaser-image collection creation creator creators file
        library membership memberships pledges portal product rss""",
        rf"(?:(?:cw?/)?user(?:/[a-z]+)?|bepatron|profile(?:/creators)?){_query('u')}(\d+)",
        r"membership|memberships|shop|collections|checkout|home",
    ),
    Site("linktree", r"linktr\.ee", r"@?", "creator-report link-in-bio templates universal-login"),
    Site("threads", r"threads\.(?:net|com)", r"@", tabs=r"replies|reposts|media"),
    Site(
        "bluesky",
        r"bsky\.app",
        r"profile/(?!did\b[:%]|handle\.invalid)@?",
        numbers=r"profile/(did(?::|%3a)(?:plc|web)(?::|%3a)[a-z0-9]+(?:[.-][a-z0-9]+)*)",
        tabs=r"followers|follows",
    ),
    Site(
        "steam",
        r"steamcommunity\.com",
        r"id/",
        numbers=r"profiles/(\d{17})",
        tabs=r"games|inventory|friends|home",
    ),
)

APP_LINKS = (
    Site("telegram", r"tg:/", rf"resolve{_query('domain')}", "telegrampassport"),
    Site("instagram", r"instagram:/", rf"user{_query('username')}"),
    Site("twitter", r"twitter:/", rf"user{_query('screen_name')}"),
    Site("snapchat", r"snapchat:/", r"add/"),
)

COMMON_PAGES = frozenset(
    """about account accounts activity admin ads api app apps auth blog business careers chat
    checkout community contact cookies create dashboard developer developers direct directory
    discover docs download downloads embed events explore faq features feed help home index invite
    jobs join legal live login logout marketplace messages news notifications oauth oauth2 photos
    policies policy posts press pricing privacy profile register reg safety search security settings
    share shop sign-in sign-up signin signup static store support tags terms tos user users video
    videos watch web welcome www""".split()
)
"""Kept back by most sites that put names straight after the host."""

PLACEHOLDERS = frozenset(
    """null undefined user username user_name yourusername your_username your-username yourname
    your_name yourhandle your_handle yourpage yourprofile yourchannel""".split()
)
"""What a page's template leaves where nobody filled in a name."""

PROFILE_HOSTS = r"www\d?|m|mobile|web|mbasic|touch|old|new|account|story|[a-z]{2}(?:-[a-z]{2})?"
"""Subdomains that serve the same profiles as the bare host."""

SERVICE_HOSTS = frozenset(
    """about ads api apps blog business cdn clips dashboard dev developer developers docs graph help
    investor l pic platform player privacy publish safety static status support
    transparency""".split()
)
"""Subdomains with paths of their own, known even where "https://" is left off."""
