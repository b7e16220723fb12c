//! `openclaw troupe import`.
