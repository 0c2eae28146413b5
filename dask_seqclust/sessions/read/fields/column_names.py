"""What the columns of logs and event tables are usually called."""

# Best first. Letter case and punctuation do not count, nor does what a nested field lies in.
_NAMES = {
    "page": """page page_location page_url page_urlpath page_path current_url request_uri
        client_request_uri request_url url_original url uri_stem cs_uri_stem cs_uri request_path
        client_request_path uri url_path path pathname full_url page_path_and_screen_class
        page_name pagename screen_name page_id page_title webpage context_page_url context_page_path
        location href""",
    "request": "request request_line",
    "event": "event_name event_type event",
    "activity": """action activity activity_name event_action item item_id concept_name aid
        product_id article_id sku""",
    "time": """timestamp event_timestamp event_time derived_tstamp start_utc ts msec time_iso8601
        time_local datetime date_time event_datetime time edge_start_timestamp time_stamp
        timestamp_utc time_utc timestamp_ms timestamp_micros time_ms ts_ms epoch epoch_ms unix_time
        unix_timestamp created_at occurred_at visited_at viewed_at event_ts hit_time visit_time
        view_time click_time server_time start_time start_local collector_tstamp received_at
        time_generated date_hour_minute request_time zeitstempel zeit uhrzeit
        time_timestamp time_micros""",
    "date": "date event_date visit_date datum",
    "step": """step step_number seq sequence sequence_number hit_number event_index event_number
        event_order step_index page_order pageview_position""",
    "visitor": """user_pseudo_id anonymous_id visitor_id full_visitor_id domain_userid distinct_id
        user_id userid uid user visitor client_id device_id cookie_id anon_id customer_id customer
        username member_id account_id person_id cid id_visitor client""",
    "session": """session_id session sid ga_session_id domain_sessionid visit_id id_visit
        session_key session_uuid user_session session_number visit case_id journey_id
        case_concept_name case""",
    "client": """client_ip c_ip remote_ip remote_addr remote_address client_host client_addr
        client_address ip ip_address ip_addr source_ip src_ip user_ip remote_host remote client
        downstream_remote_address""",
    "forwarded": """x_forwarded_for http_x_forwarded_for request_x_forwarded_for cs_x_forwarded_for
        forwarded_for xff cf_connecting_ip http_cf_connecting_ip x_real_ip http_x_real_ip
        true_client_ip http_true_client_ip real_ip forwarded http_forwarded original_ip""",
    "referrer": """referrer referer http_referer http_referrer cs_referer cs_referrer page_referrer
        request_referer client_request_referer referrer_url referring_url""",
    "agent": """user_agent http_user_agent cs_user_agent request_user_agent user_agent_original
        client_request_user_agent agent ua""",
    "host": """x_host_header cs_host request_host client_request_host http_host page_urlhost host
        vhost virtual_host server_name authority url_domain hostname domain s_sitename""",
    "query": "cs_uri_query query_string url_query page_urlquery args",
    "fragment": "page_urlfragment url_fragment",
    "method": "method request_method http_method cs_method client_request_method verb",
    "status": """downstream_status edge_response_status sc_status elb_status_code status status_code
        http_status http_status_code response_status response_code response""",
}
NAMES = {role: names.split() for role, names in _NAMES.items()}
DEVICE_IDS = (
    "user_pseudo_id", "anonymous_id", "anon_id", "visitor_id", "visitor", "full_visitor_id",
    "client_id", "cid", "device_id", "cookie_id",
)  # fmt: skip
# These mark page views, if their values say so.
KINDS = ("type", "hit_type", "name", "kind", "action", "event_category", "event_action")
# In a table with a row for each session.
ID_NAMES = {
    "session": ("session", "session_id", "id", "case_id", "case", "entity_id", "visit_id"),
    "visitor": ("visitor", "visitor_id", "user_id", "user", "person_id", "person"),
}
SESSION_CELLS = ("pages", "sequence", "journey", "trajectory", "clickstream", "sts", "sps")
_STUDY_NAMES = {
    "person": """pid pidp idpers persnr subject subject_id respondent respondent_id individual
        patient patient_id participant participant_id customer_id ident""",
    "state": "state states status etat zustand value",
    "period": "period time t wave year age month week quarter day date step position variable",
    "begin": "begin start from beg onset",
    "end": "end stop to until terminus",
    "length": "duration length dur spell_length",
}
STUDY_NAMES = {role: names.split() for role, names in _STUDY_NAMES.items()}
