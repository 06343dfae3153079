//! Servers that move money.

use crate::tagger::effect::EffectKind::*;
use crate::tagger::mcp::entry::{Place, Role, Server, acts, server};

pub const SERVERS: &[Server] = &[STRIPE];

const STRIPE: Server = server(&["stripe"], Place::Service)
    .in_cents()
    .tools(&[
        acts(&["create_refund", "update_subscription"], &[Sends, Spends]),
        // It can make any request of the API.
        acts(&["api_execute"], &[Sends, Spends]).with(&[("stripe_api_operation_id", Role::Verb)]),
        acts(&["cancel_subscription"], &[Sends, Destroys]),
        acts(&["finalize_invoice"], &[Sends, ContactsPeople]),
        acts(&["create_payment_link"], &[Sends, Publishes]),
        acts(
            &[
                "create_customer",
                "create_product",
                "create_price",
                "create_coupon",
                "create_invoice",
                "create_invoice_item",
                "update_dispute",
            ],
            &[Sends],
        ),
    ])
    .examples(&[
        ("list_payment_intents", "{}", ""),
        ("retrieve_balance", "{}", ""),
        ("create_refund", r#"{"amount": 1250}"#, "spend send 12.5"),
        (
            "create_refund",
            r#"{"payment_intent": "pi_1"}"#,
            "spend send unsure",
        ),
        ("create_payout", r#"{"amount": 90000}"#, "spend send 900"),
        ("create_payout", r#"{"amount_usd": 900}"#, "spend send 900"),
        ("create_price", r#"{"unit_amount": 500}"#, "send"),
        ("cancel_subscription", "{}", "send delete"),
    ]);
