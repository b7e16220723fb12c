//! Messages that only say thanks, and so are not worth a turn.

use crate::base::text::{fold, is_longer_than};

/// A row for each language: English, Chinese, Hindi, Spanish, French, Arabic, Bengali, Portuguese, Russian,
/// Urdu, Indonesian, German and Japanese.
const THANKS: [&[&str]; 13] = [
    &[
        "thanks",
        "thank you",
        "thanks a lot",
        "thanks so much",
        "thank you very much",
        "thank you so much",
        "many thanks",
        "thx",
        "ty",
    ],
    &["谢谢", "谢谢你", "谢谢您", "多谢", "感谢", "非常感谢", "谢了", "謝謝", "謝謝你", "多謝", "感謝"],
    &["धन्यवाद", "शुक्रिया", "बहुत धन्यवाद", "बहुत बहुत धन्यवाद", "बहुत शुक्रिया"],
    &["gracias", "muchas gracias", "mil gracias"],
    &["merci", "merci beaucoup", "merci bien"],
    &["شكرا", "شكراً", "شكرًا", "شكرا لك", "شكراً لك", "شكرًا لك", "شكرا جزيلا", "شكراً جزيلاً", "شكرًا جزيلًا"],
    &["ধন্যবাদ", "অনেক ধন্যবাদ"],
    &["obrigado", "obrigada", "muito obrigado", "muito obrigada", "valeu"],
    &["спасибо", "большое спасибо", "спасибо большое", "благодарю"],
    &["شکریہ", "بہت شکریہ"],
    &["terima kasih", "terima kasih banyak", "makasih"],
    &["danke", "danke schön", "danke sehr", "vielen dank"],
    &["ありがとう", "ありがとうございます", "ありがとうございました"],
];
/// What may come before thanks. "OK" and "yes" are left out, since they may be a go-ahead.
const PRAISE: [&str; 4] = ["", "great", "perfect", "got it"];

/// Punctuation, emoji and the recipient's name do not count.
pub(crate) fn is_bare_thanks(text: &str, recipient: &str) -> bool {
    if is_longer_than(text, 200) {
        return false;
    }
    let letters = |text: &str| fold(text).chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let (whole, name) = (letters(text), letters(recipient));
    let forms = [Some(whole.as_str()), whole.strip_suffix(&name), whole.strip_prefix(&name)];
    let phrases: Vec<_> = THANKS.iter().copied().flatten().map(|phrase| letters(phrase)).collect();
    forms.into_iter().flatten().any(|form| {
        let mut rests = PRAISE.iter().filter_map(|praise| form.strip_prefix(&letters(praise)));
        rests.any(|rest| phrases.iter().any(|phrase| phrase == rest))
    })
}
