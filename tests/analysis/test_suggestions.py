"""Each pair is `written:real`. All are model-labelled."""

import random

import pytest

from hand_roles import tool, unknown
from toolint.analysis.arguments.parameters import nearest
from toolint.analysis.mentions import NameIndex
from toolint.model import Gap, Span

SAME = """
findOrders:find_orders FindOrders:find_orders find-orders:find_orders FIND_ORDERS:find_orders findorders:find_orders
look_up_user:lookup_user get_url:getURL web_search:WebSearch check_in_guest:checkin_guest
find_order:find_orders list_depots:list_depot list_category:list_categories get_address:get_addresses
list_branch:list_branches get_user_id:get_user_ids get_orders_status:get_order_status listDepot:list_depots
save_note:save_note_tool save_note_tool:save_note SaveNoteTool:save_note search_tool:search weather:weather_tool
find_order:mcp__shop__find_order mcp__shop__find_order:find_order find_order:shop.find_order findOrder:shop__find_orders
mcp__my_shop__find_order:mcp__my-shop__find_order mcp__shop__find_order:mcp__shop__find_orders
mcp__tracekr__add_note:mcp__tracker__add_note
serach_docs:search_docs serach:search get_weahter:get_weather udpate_row:update_row lsit_files:list_files
get_custmer:get_customer send_mesage:send_message cancle_order:cancel_order send_emial:send_email
create_plan_file:create_plan_file_tool_fn
get_invoiice:get_invoice buscra_pedido:buscar_pedido
"""
SIMILAR = """
delete_records:delete_all_records delete_all_records:delete_records push_branch:force_push_branch
search_web:web_search order_status:get_order_status get_user:get_user_by_id send_mail:send_mail_now
get_comments:get_issue_comments web_search_agent:call_web_search_agent google_web_search:bing_web_search
create_issue:github_create_issue mcp__github__create_issue:mcp__gitlab__create_issue
mcp__prod__run_query:mcp__staging__run_query mcp__db1__run_query:mcp__db2__run_query
get_report_v1:get_report_v2 get_report:get_report_v2 get_sales_2023:get_sales_2024
get_api_v1_2_docs:get_api_v12_docs get_invoixe:get_invoice get_logon_page:get_login_page
get_plan:get_plane get_stat:get_state get_user_count:get_user_county get_new_items:get_news_items
fetch_http_page:fetch_https_page send_team_message:send_teams_message
get_trail_status:get_trial_status read_dairy_entry:read_diary_entry read_form_data:read_from_data
find_cheap_motels:find_cheap_hotels read_json_file:read_jsonl_file query_mssql_table:query_mysql_table
get_btcusd_price:get_btcusdt_price list_user_contacts:list_user_contracts get_stock_price:get_stack_price
creat_invoice:create_invoice recieve_mail:receive_mail get_calender_events:get_calendar_events
delete_tool_now:delete_tool
"""
DIFFERENT = """
deactivate_account:activate_account activate_account:deactivate_account unpublish_post:publish_post
unmute_channel:mute_channel unstar_repo:star_repo uninstall_app:install_app disconnect_user:connect_user
unarchive_card:archive_card unassign_ticket:assign_ticket unfollow_user:follow_user deregister_device:register_device
unlock_account:unblock_account lock_account:block_account reopen_ticket:open_ticket resend_invite:send_invite
invert_matrix:insert_matrix upsert_row:insert_row import_contacts:export_contacts encode_token:decode_token
encrypt_file:decrypt_file increase_limit:decrease_limit increment_stock:decrement_stock dedent_block:indent_block
upvote_post:downvote_post upgrade_plan:downgrade_plan promote_user:demote_user attach_volume:detach_volume
enable_alerts:disable_alerts invoke_grant:revoke_grant get_speed:set_speed pull_branch:push_branch
search_invoices:create_invoice delete_customer_note:create_customer_note mute_post:pin_post
slack_kick_user:slack_ban_user issue_close:issue_create mcp__crm__delete_lead:mcp__crm__create_lead
refund_order:cancel_order_refund user_profile:delete_user_profile delete_file:undo_delete_file
issue_comment:issue_comment_delete merge_branch:revert_merge_branch
transfer_savings_to_checking:transfer_checking_to_savings usd_to_eur:eur_to_usd convert_to_pdf:convert_from_pdf
turn_on_light:turn_off_light scroll_page_up:scroll_page_down mark_mail_read:mark_mail_unread get_min_price:get_max_price
list_active_users:list_inactive_users get_next_page:get_previous_page list_inbound_calls:list_outbound_calls
delete_tool:delete_user list_tools:delete_tools
"""


def pairs(table):
    return [pair.split(":") for pair in table.split()]


def suggest(written, *tools):
    return NameIndex(map(tool, tools)).suggest(written)


@pytest.mark.parametrize(("written", "real"), pairs(SAME))
def test_names_that_must_mean_the_same_are_certain(written, real):
    suggestion = suggest(written, real, "ring_bell")
    assert (suggestion.name, suggestion.certain) == (real, True)


@pytest.mark.parametrize(("written", "real"), pairs(SIMILAR))
def test_names_that_may_mean_the_same_are_only_suggested(written, real):
    suggestion = suggest(written, real)
    assert (suggestion.name, suggestion.certain) == (real, False)


@pytest.mark.parametrize(("written", "real"), pairs(DIFFERENT))
def test_another_verb_or_the_opposite_is_reported_without_a_suggestion(written, real):
    (problem,) = unknown(f"Call `{written}` first.", [real])
    assert (problem.severity, problem.suggestion) == (None, None)


def test_a_python_name_is_certain_whatever_its_verb():
    assert suggest("query_orders", tool("find_orders", aliases=("query_orders",))).certain


@pytest.mark.parametrize(
    ("written", "tools"),
    [
        ("find_order", ["mcp__shop__find_order", "mcp__depot__find_order"]),
        ("find_order", ["find_orders", "find_order_tool"]),
        ("find_order", ["find_orders", tool("cancel_orders", aliases=("find_order",))]),
        ("mcp__shop__find_order", ["find_order", "mcp__shop__list_carts"]),
        ("delete_tool", ["delete"]),
        ("search_tools", ["search"]),
    ],
)
def test_a_rival_reading_leaves_it_uncertain(written, tools):
    suggestion = suggest(written, *tools)
    assert not (suggestion and suggestion.certain)


def test_a_tool_with_the_same_verb_is_suggested_before_a_nearer_opposite():
    assert (
        suggest("deactivate_account", "activate_account", "deactivate_user_account").name == "deactivate_user_account"
    )


def test_likeness_to_the_opposite_still_shows_that_a_tool_is_meant():
    text = "Drafts are hidden again with unpublish_article."
    assert [problem.severity for problem in unknown(text, ["publish_article"])] == [None]
    assert unknown(text, ["ring_bell"]) == []


def test_among_unknown_tools_a_shortened_name_is_a_warning_and_the_opposite_may_be_real():
    gaps = (Gap(Span("agent.py"), "its tools come from a server"),)
    assert unknown("Call `find_route`.", ["find_cheap_route"], gaps=gaps)
    assert unknown("Call `deactivate_account`.", ["activate_account"], gaps=gaps) == []


@pytest.mark.parametrize(
    ("written", "real"),
    pairs("""min_price:max_price start_date:end_date include_tags:exclude_tags inactive:active unread:read asc:desc
    from_city:to_city source_path:target_path no_cache:cache is_public:is_private input_file:output_file"""),
)
def test_the_opposite_argument_is_not_suggested(written, real):
    assert nearest(written, [real]) is None
    assert nearest(written, [real, f"{written}_value"]) == f"{written}_value"


VERBS = ["publish", "lock", "mute", "archive", "assign", "load", "pin", "link", "flag", "register", "deploy", "share"]
NOUNS = ["account", "invoice", "ticket", "channel", "record", "parcel", "device", "report"]
STYLES = ["_".join, "-".join, lambda words: "".join(map(str.title, words)), lambda words: "_".join(words).upper()]


@pytest.mark.parametrize("seed", range(5))
def test_a_respelling_is_certain_and_no_change_of_words_is(seed):
    chance = random.Random(seed)
    for _ in range(100):
        (verb, other_verb), (first, second, other) = chance.sample(VERBS, 2), chance.sample(NOUNS, 3)
        real = chance.choice(["", "mcp__desk__"]) + chance.choice(STYLES)([verb, first, second])

        def suggested(*words, real=real):
            return suggest(chance.choice(STYLES)([*words, *chance.choice([[], ["tool"]])]), real)

        assert suggested(verb, first, second + chance.choice(["", "s"])).certain
        for changed in (other_verb, chance.choice(["un", "de", "re", "dis"]) + verb):
            assert suggested(changed, first, second) is None
        for words in ([first], [second, first], [first, other], ["all", first, second], [first, second, "v2"]):
            suggestion = suggested(verb, *words)
            assert not (suggestion and suggestion.certain)


def test_the_name_that_a_tools_class_suggests_is_a_plain_misnaming():
    index = NameIndex([tool("report_completion", aliases=("TaskDoneTool",))])
    found = index.suggest("task_done")
    assert (found.name, found.is_plain, found.certain) == ("report_completion", True, True)
