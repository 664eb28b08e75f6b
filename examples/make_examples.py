"""Writes the fictional example PDFs beside this file: `python examples/make_examples.py`."""

from pathlib import Path

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

# A line that starts with "#" is a heading, and "---" starts a page.
ITALY = """
Model EK-111-IT, revision C. The Brezza 111 is a cordless electric kettle for household use, made for the \
Italian market. It boils water in a stainless steel jug that lifts off a swivel base.
# 1. Electrical
Rated voltage: 230 V
Rated frequency: 50 Hz
Rated power: 2200 W
Plug: Type L, 10 A, to CEI 23-50
Cord length: 0.75 m
Protection class: Class I, earthed
# 2. Body
Capacity: 1.7 L
Weight: 1.1 kg
The jug is stainless steel, and the handle and lid are polypropylene. A removable mesh filter in the spout \
holds back limescale.
---
# 3. Safety
The kettle switches off within 15 seconds of the water boiling. A second thermostat cuts the power if it is \
switched on while empty. The base is not suitable for immersion in water.
Maximum handle temperature: 48 °C
Leakage current: 0.5 mA
# 4. Standards and marking
Safety standard: EN 60335-2-15
Conformity mark: CE
Manual language: Italian
The rating label is on the underside of the base, and shows the model, the ratings and the batch code.
---
# 5. Care
Descale the kettle every 4 weeks with a solution of citric acid, then rinse it twice. Wipe the outside with \
a damp cloth. Do not put any part in a dishwasher.
# 6. Packaging and warranty
Each kettle ships in a recycled cardboard box, with 6 boxes to a carton. Store cartons in a dry place between \
5 °C and 35 °C.
Warranty: 24 months
Recommended retail price: €49.90
Repairs are handled by the service centre in Bologna, which keeps spare parts for 7 years after the last sale.
"""

JAPAN = """
Model RC-111-JP, revision A. The Hinata 111 is a compact rice cooker for household use, made for the \
Japanese market. It has programmes for white rice, brown rice and porridge.
# 1. Electrical
Rated voltage: 100 V
Rated frequency: 50/60 Hz
Rated power: 650 W
Plug: Type A, 15 A, to JIS C 8303
Cord length: 1.2 m
Protection class: Class II, double insulated
# 2. Body
Capacity: 1.0 L
Weight: 3.2 kg
The inner pot is aluminium with a ceramic coating. The cooker keeps rice warm for up to 12 hours.
---
# 3. Standards and marking
Safety standard: JIS C 9335-2-15
Conformity mark: PSE
Manual language: Japanese
A thermal fuse cuts the power at 165 °C.
# 4. Packaging and warranty
Each cooker ships with a measuring cup and a rice paddle.
Warranty: 12 months
Recommended retail price: ¥12,800
Repairs are handled by the service centre in Osaka.
"""

AUSTRALIA = """
These rules are fictional. They were invented to demonstrate Footnoter, and are not the law of Australia or of \
any other place. They apply to household electric kettles that are sold in Australia.
# 1. Electrical
1.1 The rated voltage must be between 220 V and 240 V.
1.2 The rated frequency must be 50 Hz.
1.3 The rated power must not exceed 2.4 kW.
1.4 The plug must be Type I, to AS/NZS 3112.
1.5 The mains lead must be at least 80 cm long.
# 2. Safety
2.1 The kettle must switch off within 20 seconds of the water boiling.
2.2 The handle temperature must not exceed 55 °C.
2.3 The leakage current must be no more than 0.75 mA.
2.4 The base must be rated IPX4 or better against splashes.
---
# 3. Standards and marking
3.1 The kettle must comply with safety standard AS/NZS 60335.2.15.
3.2 The kettle must carry the RCM conformity mark.
3.3 The instructions must be in English.
# 4. After the sale
4.1 The warranty must last at least 2 years.
4.2 Spare parts must be kept for at least 5 years after the last sale.
# 5. Noise
5.1 The noise level must not exceed 70 dB.
"""

EXAMPLES = {
    "Italy-111.pdf": ("Brezza 111 electric kettle: product specification", ITALY),
    "japan-111.pdf": ("Hinata 111 rice cooker: product specification", JAPAN),
    "australia-rules.pdf": ("Rules for electric kettles in Australia (fictional)", AUSTRALIA),
}


def write(path: Path, title: str, text: str) -> None:
    styles = getSampleStyleSheet()
    styles["BodyText"].fontSize, styles["BodyText"].leading = 11, 16
    story = [Paragraph(title, styles["Title"])]
    for line in text.strip().splitlines():
        if line == "---":
            story.append(PageBreak())
        else:
            story.append(
                Paragraph(line.removeprefix("# "), styles["Heading2" if line[0] == "#" else "BodyText"])
            )

    def footer(canvas, _):
        canvas.setFont("Helvetica-Oblique", 8)
        canvas.drawString(78, 40, "A fictional example.")

    document = SimpleDocTemplate(str(path), pagesize=A4, title=title, author="", invariant=True)
    document.build(story, onFirstPage=footer, onLaterPages=footer)


if __name__ == "__main__":
    for name, (title, text) in EXAMPLES.items():
        write(Path(__file__).with_name(name), title, text)
