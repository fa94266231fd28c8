"""Where each tool keeps the parts of a post. To read another tool, add an entry to LAYOUTS.

Names are parted by spaces and stand best first; `{a,b}` gives one name for each choice. Case,
width and punctuation do not count, so `user.id` is also `user_id` and `User ID`.
"""

from typing import Literal, NamedTuple


class ExportLayout(NamedTuple):
    """`marks` tell the tool: of each, one of the names parted by `|` must be there.

    A field takes the first of its names that is filled. One that is not given has the usual
    names, and one with no names is left empty.
    """

    name: str
    marks: str
    fields: dict[str, str]
    markup: Literal["", "entities", "html"] = ""
    post_types: tuple[str, ...] = ()  # if given, a record of another `post_type` is no post
    zone: str | None = None  # of times that are written without one
    first_row: str | None = None  # tells a file with no header, by its cells joined with tabs


_AUTHOR = "{user.,author.,account.,author.public_metrics.,}"

# The post's columns, then the fields that help to make them.
USUAL_NAMES = {
    "id": "id_str tweet_id status_id id comment_id message_id post_id ツイートid 投稿id ポストid",
    "text": "extended_tweet.full_text note_tweet.text full_text text raw_content tweet content "
    "body message post comment sentence utterance comment_{text,body} caption.text caption 本文 "
    "テキスト {ツイート,投稿,ポスト}本文 {ツイート,投稿}内容 ツイート 投稿 ポスト 内容 コメント "
    "メッセージ 発言 発話 文章 つぶやき",
    "created_at": "created_at tweet_created_at tweet_created posted_at published_at timestamp "
    "datetime created_utc created_time created timestamp_{ms,utc} date publish_date published "
    "creation_date date_posted create_time taken_at time {投稿,ツイート,作成,}日時 投稿日 作成日 "
    "日付 年月日 投稿時間 投稿時刻",
    "user_id": "user.id_str user_id author_id account_id {author,user}_did "
    "{ユーザー,ユーザ,投稿者}id",
    "screen_name": f"{_AUTHOR}{{screen_name,username,handle}} user author from_user author_name "
    "ユーザー名 ユーザ名 アカウント名 スクリーンネーム 投稿者 ユーザー",
    "conversation_id": "conversation_id_str conversation_id thread_id 会話id スレッドid",
    "reply_to_id": "reply_to_id in_reply_to_{status_id_str,status_id,id,tweet_id} "
    "reply_to_status_id 返信先id",
    "reply_to_user_id": "reply_to_user_id in_reply_to_{user_id_str,user_id,account_id} "
    "返信先ユーザーid",
    "is_reply": "is_reply",
    "is_retweet": "is_retweet is_repost",
    "hashtags": "hashtags entities.hashtags ハッシュタグ",
    "profile": "profile {user,author}.{raw_description,description} bio user.bio プロフィール "
    "自己紹介",
    "followers_count": f"{_AUTHOR}{{followers_count,followers}} フォロワー数",
    "friends_count": f"{_AUTHOR}{{friends_count,following_count,friends,following}} フォロー数",
    "listed_count": f"{_AUTHOR}listed_count リスト数",
    "statuses_count": f"{_AUTHOR}{{statuses_count,tweet_count,post_count}} ツイート数 投稿数",
    "favourites_count": f"{_AUTHOR}favo{{u,}}rites_count user.favourites",
    "verified": f"{_AUTHOR}verified 認証済み",
    "user_created_at": "{user,author,account}.created_at user.created アカウント作成日",
    "client": "client source_{label,name} status_source source application.name",
    "has_time": "has_time",
    "title": "",  # stands before the text
    "clock": "time 時刻 時間 投稿時刻 投稿時間",
    "zone": "timezone タイムゾーン",
    "link": "uri {tweet_,post_,}{permalink,url,link} twitter_url {ツイートの固定,ポストの}リンク",
    "post_type": "post_type tweet_type",
    # The post that a retweet repeats.
    "original_id": "retweeted_status.{id_str,id} retweeted_id retweet_status_id",
    "original_text": "retweeted_status.{extended_tweet.full_text,full_text,text}",
    "original_author": "",
    "shared_id": "",  # names it too, but with a text of its own the post is a quote
    # Delete notices, and the key that completes a Bluesky event's id.
    "deleted_id": "delete.{status.id_str,status.id,tweet.id}",
    "operation": "",
    "record_key": "",
    # What tells that a record is not public. Every column found for these is looked at.
    "visibility": "visibility privacy{,_status,.value} 公開範囲",
    "protected": f"{_AUTHOR}{{is_,}}{{protected,private}} retweeted_status.user.protected",
    "recipient": "recipient{,_id,_id_str,_screen_name} dm_conversation_id is_dm is_direct_message "
    "direct_message.text message_create.{target.recipient_id,recipient_id} convo_id "
    "dmConversation.{conversationId,messages}",
    "is_public": "is_public",
    "event_type": "event_type",
    "audience": "",
}

_V1 = {
    "id": "id_str id",
    "text": "extended_tweet.full_text full_text text",
    "user_id": "user.id_str user.id user_id_str",
    "reply_to_id": "in_reply_to_status_id{_str,}",
    "reply_to_user_id": "in_reply_to_user_id{_str,}",
    "hashtags": "{retweeted_status.,}{extended_tweet.,}entities.hashtags",
    "original_text": USUAL_NAMES["original_text"],
    "original_author": "retweeted_status.user.screen_name",
}
_RETWEETED = "referenced_tweets.{retweeted,reposted}"
_V2 = {
    "text": "note_{tweet,post}.text text",
    "user_id": "author_id author.id",
    "reply_to_id": "referenced_tweets.replied_to.id",
    "hashtags": f"{{{_RETWEETED}.,}}{{note_tweet.,note_post.,}}entities.hashtags",
    "favourites_count": "author.public_metrics.like_count",
    "original_id": f"{_RETWEETED}.id",
    "original_text": f"{_RETWEETED}.{{note_tweet.,note_post.,}}text",
}
_WEB_USER, _WEB_NOTE = "core.user_results.result", "note_tweet.note_tweet_results.result"
_WEB_ORIGINAL = "legacy.retweeted_status_result.result.{tweet.,}"
_WEB = {
    "id": "rest_id",
    "text": f"{_WEB_NOTE}.text legacy.full_text",
    "created_at": "legacy.created_at",
    "user_id": f"legacy.user_id_str {_WEB_USER}.rest_id",
    "screen_name": f"{_WEB_USER}.{{core,legacy}}.screen_name",
    "conversation_id": "legacy.conversation_id_str",
    "reply_to_id": "legacy.in_reply_to_status_id_str",
    "reply_to_user_id": "legacy.in_reply_to_user_id_str",
    "hashtags": "legacy.entities.hashtags",
    "profile": f"{_WEB_USER}.{{legacy,profile_bio}}.description",
    **{
        name: f"{_WEB_USER}.legacy.{name}"
        for name in USUAL_NAMES
        if name.endswith(("_count", "verified"))
    },
    "user_created_at": f"{_WEB_USER}.{{core,legacy}}.created_at",
    "original_id": f"{_WEB_ORIGINAL}rest_id",
    "original_text": f"{_WEB_ORIGINAL}{{{_WEB_NOTE}.text,legacy.full_text}}",
    "protected": f"{_WEB_USER}.{{legacy,privacy}}.protected",
    "recipient": "trusted_friends_info_result.{name,__typename} "
    "exclusiveTweetInfo.creator_result.result.rest_id",
}
_RECORD = "{commit.record.,record.,value.,}"
_BLUESKY = {
    "id": "uri",
    "text": f"{_RECORD}text",
    "created_at": f"{_RECORD}created_at",
    "conversation_id": f"{_RECORD}reply.root.uri",
    "reply_to_id": f"{_RECORD}reply.parent.uri",
    "hashtags": f"{_RECORD}{{facets,tags}}",
    "friends_count": "author.followsCount",
    "statuses_count": "author.postsCount",
}
_REDDIT = {"created_at": "created_utc created", "reply_to_id": "parent_id", "link": ""}

TWITTER_V1 = ExportLayout(
    "Twitter API v1.1", "text|full_text id_str|user.screen_name|extended_tweet", _V1, "entities"
)
TWITTER_V2 = ExportLayout(
    "X API v2",
    "text edit_history_{tweet,post}_ids|referenced_tweets|public_metrics|note_{tweet,post}|__twarc",
    _V2,
    "entities",
)
LAYOUTS = (
    ExportLayout("Zeeschuimer", "source_platform rest_id legacy.full_text", _WEB, "entities"),
    ExportLayout("X web client", "rest_id legacy.full_text", _WEB, "entities"),
    ExportLayout(
        "snscrape",
        "content|raw_content date _type|rendered_content user.username|{rendered,raw}_content",
        {
            "text": "rawContent content",
            "original_id": "retweetedTweet.id",
            "original_text": "retweetedTweet.{rawContent,content}",
            "original_author": "retweetedTweet.user.username",
        },
        "entities",
    ),
    ExportLayout(
        "Apify",
        "text|full_text twitterUrl|author.userName isRetweet|isReply createdAt",
        {
            "original_id": "{retweet,retweeted_tweet}.id",
            "original_text": "{retweet,retweeted_tweet}.{text,fullText}",
            "original_author": "{retweet,retweeted_tweet}.author.userName",
        },
        "entities",
    ),
    TWITTER_V1,
    TWITTER_V2,
    TWITTER_V2._replace(marks="text author_id conversation_id"),
    ExportLayout(
        "Twitter account archive", "tweet_id text timestamp retweeted_status_id", {}, "entities"
    ),
    ExportLayout(
        "rtweet",
        "text screen_name is_retweet status_id|is_quote",
        {"original_text": "retweet_text", "original_author": "retweet_screen_name"},
        "entities",
        zone="UTC",
    ),
    ExportLayout(
        "twitteR",
        "text replyToSID statusSource",
        {"reply_to_id": "replyToSID", "reply_to_user_id": "replyToUID"},
        "entities",
        zone="UTC",
    ),
    ExportLayout(
        "Twint", "tweet conversation_id date timezone", {"is_retweet": "retweet"}, "entities"
    ),
    ExportLayout("GetOldTweets", "text username date favorites geo permalink", {}, "entities"),
    ExportLayout("Scweet", "UserScreenName UserName Embedded_text", {"screen_name": "UserName"}),
    ExportLayout(
        "X analytics",
        "{tweet,post}_text|{ツイート,ポスト}本文 impressions|インプレッション{,数}",
        {"created_at": "date 日付 time 時間"},
        "entities",
    ),
    ExportLayout(
        "Twilog",
        "",
        {"id": "1", "link": "2", "created_at": "3", "text": "4"},
        "entities",
        zone="Asia/Tokyo",
        first_row=r"\d+\thttps://\S+/status/\d+\t[\d-]{10} [\d:]{8}\t[^\t]*(\t\d)?",
    ),
    ExportLayout(
        "Twilog",
        "",
        {"id": "1", "created_at": "2", "text": "3"},
        "entities",
        zone="Asia/Tokyo",
        first_row=r"\d+\t\d{6} \d{6}\t[^\t]*",
    ),
    ExportLayout(
        "ActivityPub",
        "actor|attributedTo published|to|cc type|object.type",
        {
            "id": "object.id object id",
            "text": "{object.,}{content,summary}",
            "created_at": "{object.,}published",
            "user_id": "object.attributedTo attributedTo actor",
            "reply_to_id": "{object.,}inReplyTo",
            "hashtags": "{object.,}tag",
            "post_type": "{object.,}type",
            "operation": "type",
            "audience": "{object.,}{to,cc}",
        },
        "html",
        ("Note", "Question", "Article", "Page"),
    ),
    ExportLayout(
        "Mastodon",
        "content visibility|account.acct",
        {
            "text": "{reblog.,}{content,spoiler_text}",
            "screen_name": "account.{acct,username} username author",
            "hashtags": "{reblog.,}tags",
            "profile": "account.note",
            "favourites_count": "",  # it counts the status's, not the author's
            "original_id": "reblog.{id,content,visibility}",
        },
        "html",
    ),
    ExportLayout(
        "Misskey",
        "text visibility renoteId|cw|localOnly",
        {
            "text": "text cw renote.text",
            "reply_to_id": "replyId",
            "shared_id": "renoteId",
            "hashtags": "tags",
        },
    ),
    ExportLayout(
        "Bluesky Jetstream",
        "did time_us|commit|seq|rkey",
        {
            **_BLUESKY,
            "id": "",
            "user_id": "did",
            "post_type": "{commit.,}collection",
            "record_key": "{commit.,}rkey",
            "operation": "{commit.,}{operation,action}",
        },
        post_types=("app.bsky.feed.post",),
    ),
    ExportLayout("Bluesky", "uri record|value|{repost,like}_count|indexed_at|author_did", _BLUESKY),
    ExportLayout("Bluesky", "did handle text", {"user_id": "did"}),
    ExportLayout("Reddit", "body link_id|parent_id subreddit|score", _REDDIT, "entities"),
    ExportLayout(
        "Reddit",
        "title selftext|subreddit|comms_num|num_comments|created_utc|upvote_ratio",
        {**_REDDIT, "title": "title", "text": "selftext body text"},
        "entities",
    ),
    ExportLayout("Instagram or Threads", "pk taken_at", {"text": "caption.text caption"}),
    ExportLayout(
        "TikTok", "desc createTime", {"text": "desc", "screen_name": "author.uniqueId author"}
    ),
)
